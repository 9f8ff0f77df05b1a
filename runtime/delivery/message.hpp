#pragma once

#include <string>

#include "store/model/home.hpp"
#include "store/model/task.hpp"

namespace bg {

/// Why a finished task did not complete. For a failure, with how far the task said it had got.
std::string failureOf(const Task& task);

/// A finished task's name, outcome and duration in one sentence. The name is raw text.
std::string summaryOf(const Task& task);

/// The <background-task-notification> element, without a final newline.
std::string notificationXml(const Task& task);

/// The end of a task's output as plain text for a model, under a line that marks it as output.
/// Every line of it is indented, so none can pass for ours. Empty if there is none to be read.
std::string quotedOutput(const Home& home, const Task& task, size_t mostLines, size_t mostBytes);

/// What follows a notification in an agent host: the last 20 lines if the task failed, else
/// nothing. Never send it on a route that carries the user's authority.
std::string failureTail(const Home& home, const Task& task);

}  // namespace bg
