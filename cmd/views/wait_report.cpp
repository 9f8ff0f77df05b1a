#include "cmd/views/wait_report.hpp"

#include "cmd/cli/console.hpp"
#include "cmd/views/json.hpp"
#include "cmd/views/task_text.hpp"
#include "runtime/wait/exit_code.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"

namespace bg {

int reportWait(Wait& wait, const TaskIds& ids, bool json, const std::set<std::string>& mended) {
  int code = 0;
  std::string failures;
  TaskListPrinter list;
  for (const std::string& id : ids) {
    const Task task = wait.task(id);
    if (json) list.add(task);
    if (task.status() == Status::Completed && task.output.unsaved == 0) continue;
    if (code == 0 && !mended.contains(id)) code = exitCodeFor(task.outcome.value());
    failures += outcomeLine(task) + '\n';
  }
  if (json) list.finish();
  flushOutput();
  for (const std::string_view failure : split(failures, '\n')) warn(failure);
  try {
    wait.collect(ids);
  } catch (const StoreError& error) {
    // The exit code is the task's and is still right.
    warn(formatted("{}. The notification stays pending", error.what()));
  }
  return code;
}

}  // namespace bg
