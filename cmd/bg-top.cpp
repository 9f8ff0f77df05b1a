#include <poll.h>
#include <sys/wait.h>

#include "cmd/attach/attachment.hpp"
#include "cmd/cli/entry.hpp"
#include "cmd/cli/task_operands.hpp"
#include "cmd/cli/values.hpp"
#include "cmd/top/view.hpp"
#include "runtime/wait/events.hpp"

namespace bg::top_command {
namespace {

constexpr Manual kManual{
    .name = "bg-top",
    .summary = "watch background tasks live",
    .usage = "[options]",
    .description =
        "Shows the running and the recent tasks with their progress, run time, CPU and memory, and "
        "below them the selected task's output. It never consumes a notification.\n"
        "Waiting tasks are listed in the order in which they will start.\n"
        "Keys: Up and Down select, PgUp and PgDn scroll, Enter shows details or a batch's items, / "
        "filters, f finds a failure, a attaches, x kills, r reruns, R restarts, H holds or "
        "releases, K and J move a "
        "task in its queue, F puts "
        "it first, ? lists all keys, q quits.",
    .examples = "bg-top\nbg-top --here\nbg-top --owner ci",
    .operand = ""};

constexpr Millis kClockTick = 1s;
constexpr Millis kShortestFrame = 50ms;

/// Run times, CPU figures and a batch's counts change with no event, but only while a task is at
/// work.
Instant nextTick(const Board& board) {
  const bool ticking = std::any_of(
      board.tasks().begin(), board.tasks().end(),
      [](const Task& task) { return task.running() && (task.startTime || task.notBefore); });
  return ticking ? now() + kClockTick : kNever;
}

int top(CommandLine& line) {
  std::optional<std::string> owner;
  line.option("--owner OWNER", "Only this owner's tasks.", owner, parseName);
  std::optional<std::string> place;
  declareHere(line, place, "Only this project's tasks.");
  line.parse();

  const Home home = Home::locate();
  Watcher watcher(home);
  watcher.watchStore();
  Database database(home);
  Screen screen;
  Board board(database, {.owner = owner, .place = place}, [&](const std::string& id) {
    Screen::suspend();
    return attachTo(database, id).cause != Departure::Cause::Signal;
  });
  View view(screen, board);
  watcher.watchInput(screen.descriptor());

  std::string watchedOutput;
  bool drawn = false;
  Instant tick = kNever;
  for (Watcher::Events events{.storeChanged = true};; events = watcher.wait(tick)) {
    // Before the reload, so that a key acts on the rows that were on the screen.
    while (const std::optional<Key> key = drawn ? screen.takeKey() : std::nullopt) {
      if (!board.press(*key)) return 0;
    }
    if (events.storeChanged || events.timedOut || !events.released.empty()) {
      database.reconnectIfReplaced();
      board.reload();
      tick = kNever;
    }
    // Output and keys reload nothing, so they must not put the tick off.
    tick = std::min(tick, nextTick(board));
    if (const Task* task = board.selected(); task != nullptr && task->id != watchedOutput) {
      watcher.unwatchOutput(std::exchange(watchedOutput, task->id));
      watcher.watchOutput(task->id);
    }
    view.draw();
    drawn = true;
    while (waitpid(-1, nullptr, WNOHANG) > 0) {  // The supervisors of reruns.
    }
    // A flood of output is drawn at a pace that an eye can follow. A key cuts this short.
    pollfd keys{screen.descriptor(), POLLIN, 0};
    poll(&keys, 1, kShortestFrame.count());
  }
}

const LinkedCommand kLinked(kManual, top);

}  // namespace
}  // namespace bg::top_command
