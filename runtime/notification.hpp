#pragma once

#include <string>

#include "store/task.hpp"

namespace bg {

/// A finished task's name, outcome and duration in one sentence. The name is raw text.
std::string summaryOf(const Task& task);

/// The <background-task-notification> element, without a final newline.
std::string notificationXml(const Task& task);

}  // namespace bg
