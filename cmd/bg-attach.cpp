#include "cmd/attach/attachment.hpp"
#include "cmd/cli/console.hpp"
#include "cmd/cli/entry.hpp"
#include "cmd/cli/task_operands.hpp"
#include "cmd/cli/values.hpp"
#include "cmd/views/task_text.hpp"
#include "runtime/lookup/lookup.hpp"
#include "runtime/lookup/owner.hpp"
#include "runtime/wait/exit_code.hpp"
#include "store/base/error.hpp"

namespace bg::attach_command {
namespace {

constexpr Manual kManual{
    .name = "bg-attach",
    .summary = "work in the terminal of an interactive task",
    .usage = "[options] ID",
    .description =
        "Shows the present screen of a task that was started with bg-run -i --pty, and gives it "
        "your keys and your window's size. Ctrl-] detaches, and the task goes on. Ctrl-C goes to "
        "the task.\n"
        "Several may attach at once; the screen then fits the smallest window. When the task ends, "
        "its last screen is printed. It never consumes a notification.",
    .examples = "bg-run -i --pty vim notes.txt\nbg-attach last",
    .exitStatus =
        "0 after detaching; as bg-wait if the task ends meanwhile; 1 on failure, 2 for bad usage."};

int attach(CommandLine& line) {
  std::optional<std::string> owner;
  line.option("--owner OWNER", "Whose task 'last' or a name means.", owner, parseName);
  const std::vector<std::string> texts = line.parse();
  if (texts.size() > 1) throw UsageError("Give one task ID");

  Database database(Home::locate());
  const std::string id =
      resolveId(database, texts.empty() ? "" : texts[0], currentOwner(owner), Intent::Change);
  const Departure departure = attachTo(database, id);
  if (departure.cause == Departure::Cause::Signal) return 128 + departure.signal;
  if (departure.cause == Departure::Cause::Detached) {
    warn(formatted("Detached; {} keeps running", id));
    return 0;
  }
  const Task task = settleAndLoad(database, id);
  if (!task.outcome) throw Error(id + " was interrupted, and waits. Run bg-resume");
  print(tryReadFile(database.home().screen(id)).value_or(""));
  warn(outcomeLine(task));
  return exitCodeFor(*task.outcome);
}

const LinkedCommand kLinked(kManual, attach);

}  // namespace
}  // namespace bg::attach_command
