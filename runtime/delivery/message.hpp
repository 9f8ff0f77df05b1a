#pragma once

#include <string>

#include "store/model/task.hpp"

namespace bg {

/// Why a finished task did not complete. For a failure, with how far the task said it had got.
std::string failureOf(const Task& task);

/// "3 MiB of output not saved", or nothing.
std::string lossOf(const Task& task);

/// A finished task's name, outcome and duration in one sentence. The name is raw text.
std::string summaryOf(const Task& task);

/// The <background-task-notification> element, without a final newline.
std::string notificationXml(const Task& task);

}  // namespace bg
