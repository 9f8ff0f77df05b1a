#include "runtime/supervisor/hook_script.hpp"

#include <poll.h>

#include <array>

#include "runtime/output/warning_log.hpp"
#include "runtime/process/descriptors.hpp"
#include "runtime/supervisor/child_plan.hpp"
#include "store/base/error.hpp"

namespace bg {
namespace {

constexpr Millis kHookTimeout = 30s;
constexpr std::array<Millis, 3> kPauseBeforeTry{0ms, 500ms, 1500ms};

}  // namespace

HookScript::HookScript(const Assignment& assignment, std::string_view option,
                       const std::string& text)
    : home_(assignment.home),
      option_(option),
      plan_(planChild(ChildRole::Hook, assignment, {}, text)) {}

bool HookScript::awaitTry() {
  if (tries_ == kPauseBeforeTry.size()) return false;
  poll(nullptr, 0, pollTimeout(now() + kPauseBeforeTry.at(tries_++)));
  return true;
}

std::optional<std::string> HookScript::run(const Task& task, const std::string& xml) {
  const Outcome outcome = task.outcome.value_or(Outcome{});
  std::string failure;
  try {
    // A file rather than a pipe, so that a script need not read it.
    const Fd payload = memoryFile(xml + '\n');
    ChildPlan plan = plan_;
    plan.input = payload.get();
    plan.environment.set("BG_TASK_NAME", task.name)
        .set("BG_TASK_STATUS", nameOf(task.status()))
        .set("BG_EXIT_CODE", outcome.exitCode ? std::to_string(*outcome.exitCode) : "")
        .set("BG_ERROR", outcome.error.value_or(""))
        .set("BG_OUTPUT_FILE", task.outputPath);
    if (run_.emplace(std::move(plan), kHookTimeout).succeeded()) return std::nullopt;
    failure = run_->failure();
  } catch (const Error& error) {
    failure = error.what();
  }
  failure = formatted("The {} script failed (try {} of {}): {}", option_, tries_,
                      kPauseBeforeTry.size(), failure);
  logWarning(home_, task.id, failure);
  return failure;
}

}  // namespace bg
