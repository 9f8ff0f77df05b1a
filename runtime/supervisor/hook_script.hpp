#pragma once

#include <optional>
#include <string>

#include "runtime/ipc/handoff.hpp"
#include "runtime/process/brief_run.hpp"

namespace bg {

/// A script that is told of a task, with the tries that it gets.
class HookScript {
 public:
  /// `option` is the one that gave it, for messages.
  HookScript(const Assignment& assignment, std::string_view option, const std::string& text);

  Environment& environment() { return plan_.environment; }

  /// Pauses until the next try. False if there is none.
  bool awaitTry();

  /// Runs it with `xml` as its input. Returns why it failed, if it did, and logs that.
  std::optional<std::string> run(const Task& task, const std::string& xml);

  /// After a success: waits for the children that it has left at work.
  void outlastChildren() { run_.value().outlastChildren(); }

 private:
  Home home_;
  std::string_view option_;
  ChildPlan plan_;
  size_t tries_ = 0;
  std::optional<BriefRun> run_;
};

}  // namespace bg
