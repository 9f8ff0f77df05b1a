#include <unistd.h>

#include <nlohmann/json.hpp>

#include "cmd/cli/entry.hpp"
#include "cmd/cli/values.hpp"
#include "cmd/views/json.hpp"
#include "cmd/views/task_text.hpp"
#include "cmd/views/typo_hints.hpp"
#include "runtime/control/queue_control.hpp"
#include "runtime/recovery/lost_tasks.hpp"
#include "store/base/quantities.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/tables/queues.hpp"
#include "store/tables/task_queries.hpp"
#include "store/tables/task_writes.hpp"

namespace bg::queue_command {
namespace {

constexpr Manual kManual{
    .name = "bg-queue",
    .summary = "list queues, or change one",
    .usage =
        "[options] [QUEUE]\nQUEUE [--jobs N] [--memory SIZE] [--slots LIST] [--slot-env VAR]\n"
        "QUEUE --pause | --resume | --delete",
    .description =
        "A queue runs a limited number of its tasks at a time: higher priority first, then the "
        "oldest. It is made by its first use, here or with bg-run --queue. A change takes effect "
        "at once, and never disturbs a task that has started.\n"
        "A task holds a slot of its own while it runs, named in $BG_SLOT. Slots are 1 to N unless "
        "--slots names them.",
    .examples = R"(bg-queue
bg-queue builds --jobs 4
bg-queue builds --jobs 8 --memory 24G
bg-queue builds --pause
# One task on each GPU.
bg-queue gpu --slots 0,1,2,3 --slot-env CUDA_VISIBLE_DEVICES)",
    .operand = "QUEUE"};

void printJson(const std::vector<Queue>& queues) {
  Json list = Json::array();
  for (const Queue& queue : queues) {
    list.push_back({{"name", queue.name},
                    {"jobs", queue.jobs},
                    {"paused", queue.paused},
                    {"active", queue.active},
                    {"waiting", queue.waiting}});
    if (queue.durable) list.back()["durable"] = true;
    if (queue.memory > 0) list.back()["memory"] = queue.memory;
    if (!queue.slots.empty()) list.back()["slots"] = queue.slots;
    if (queue.slotVariable) list.back()["slotEnv"] = *queue.slotVariable;
  }
  printLine(jsonText({{"queues", list}}));
}

std::string slotsText(const Queue& queue) {
  if (queue.slots.empty() && !queue.slotVariable) return "";
  return formatted(
      ", slots {}{}",
      queue.slots.empty() ? formatted("1 to {}", queue.jobs) : visible(joined(queue.slots, ",")),
      queue.slotVariable ? " in " + *queue.slotVariable : "");
}

void printTable(const std::vector<Queue>& queues) {
  if (queues.empty()) return remark("No queues yet. Start one with: bg-run --queue NAME COMMAND\n");
  constexpr size_t kOtherColumns = 33;
  size_t width = widthOf("QUEUE");
  for (const Queue& queue : queues) width = std::max(width, widthOf(visible(queue.name)));
  if (const size_t screen = terminalWidth(STDOUT_FILENO); screen > kOtherColumns) {
    width = std::min(width, screen - kOtherColumns);
  }
  printLine(painted(padded("QUEUE", width) + "   JOBS  ACTIVE  WAITING  STATE", Colour::Bold));
  for (const Queue& queue : queues) {
    printLine(formatted("{}  {:5}  {:6}  {:7}  {}{}{}{}", padded(visible(queue.name), width),
                        queue.jobs, queue.active, queue.waiting, queue.paused ? "paused" : "open",
                        queue.durable ? ", durable" : "", slotsText(queue),
                        queue.memory > 0 ? ", memory " + sizeText(queue.memory) : ""));
  }
}

int queue(CommandLine& line) {
  QueueChange change;
  bool remove = false;
  bool json = false;
  bool names = false;
  line.option("-j, --jobs N",
              "Run N tasks at a time. 50% is half of the CPUs, and 0 as many as can be.",
              change.jobs, parseJobs);
  line.option("--memory SIZE", "Start tasks only while their --memory fits in SIZE. none: any.",
              change.memory, parseMemory);
  line.option("--slots LIST", "Name the slots, as in 0,1,2,3. Without --jobs, all are used.",
              change.slots, parseSlots);
  line.option("--slot-env VAR", "Put a task's slot in this variable too.", change.slotVariable,
              parseVariableName);
  line.add("--no-slots", "Go back to numbered slots, and no variable.", [&](const std::string&) {
    change.slots.emplace();
    change.slotVariable.emplace();
  });
  line.add("--pause", "Start no more tasks.", [&](const std::string&) { change.paused = true; });
  line.add("--resume", "Start tasks again.", [&](const std::string&) { change.paused = false; });
  line.add("--durable", "Let its tasks outlive a restart, as bg-run --durable does.",
           [&](const std::string&) { change.durable = true; });
  line.add("--no-durable", "Stop that, for the tasks to come.",
           [&](const std::string&) { change.durable = false; });
  line.flag("--delete", "Forget a queue that has no task running or waiting.", remove);
  line.flag("--json", "Print {\"queues\": [...]}.", json);
  line.flag("--names", "Print one name a line.", names);
  const std::vector<std::string> operands = line.parse();
  line.refuseTogether({"pause", "resume", "delete"});
  line.refuseTogether({"jobs", "delete"});
  line.refuseTogether({"memory", "delete"});
  line.refuseTogether({"durable", "no-durable", "delete"});
  line.refuseTogether({"slots", "no-slots", "delete"});
  line.refuseTogether({"slot-env", "no-slots", "delete"});
  line.refuseTogether({"json", "names", "delete"});
  const bool changes = change.any();
  if (operands.size() > 1 || ((changes || remove) && operands.empty())) {
    throw UsageError("Give one queue name");
  }
  const auto name = operands.empty() ? std::nullopt : std::optional(parseName(operands[0]));

  // To resume a mistyped name must not seem to work while the real queue stays paused.
  const bool makes = change.jobs || change.paused == true || change.durable == true ||
                     change.memory > 0 || line.given("slots") || line.given("slot-env");
  if (makes) Home::locate().create();
  Database database(Home::locate(), makes ? Database::Access::Create : Database::Access::Existing);
  const bool isNew = name && !queueExists(database, *name);
  const std::string hint = isNew ? nearQueueHint(database, *name) : "";
  if (isNew && !makes) {
    throw Error(formatted("Unknown queue: {}. bg-queue lists them, and --jobs N makes one{}",
                          visible(*name), hint));
  }
  if (remove) {
    removeQueue(database, *name);
    return 0;
  }
  if (changes) {
    changeQueue(database, *name, change);
    if (isNew && (change.paused == true || !hint.empty())) {
      warn("Made the queue " + visible(*name) + ", which did not exist" + hint);
    }
    if (!json && isatty(STDOUT_FILENO) == 0) return 0;
  }
  settleLosses(database, runningTaskIds(database, std::nullopt, name));
  std::vector<Queue> queues = listQueues(database);
  std::erase_if(queues, [&](const Queue& queue) { return name && queue.name != *name; });
  if (json) {
    printJson(queues);
  } else if (names) {
    for (const Queue& queue : queues) printLine(visible(queue.name));
  } else {
    printTable(queues);
  }
  return 0;
}

const LinkedCommand kLinked(kManual, queue);

}  // namespace
}  // namespace bg::queue_command
