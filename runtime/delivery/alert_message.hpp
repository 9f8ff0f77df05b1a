#pragma once

#include <string>

#include "store/model/alert.hpp"
#include "store/model/task.hpp"

namespace bg {

/// What has happened, in one sentence with none of the task's output. The name is raw text.
std::string summaryOf(const Task& task, const Alert& alert);

/// The <background-task-alert> element, without a final newline.
std::string alertXml(const Task& task, const Alert& alert, bool withText = false);

/// Its text for a model, under a line that marks it as data. Every line of it is indented, so none
/// can pass for ours.
std::string quotedAlert(const Alert& alert);

}  // namespace bg
