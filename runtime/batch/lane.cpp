#include "runtime/batch/lane.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/batch/item_command.hpp"
#include "runtime/batch/item_run.hpp"
#include "runtime/output/warning_log.hpp"
#include "store/base/error.hpp"
#include "store/base/fields.hpp"

namespace bg {
namespace {

bool hasChildren() {
  siginfo_t ignored{};
  return waitid(P_ALL, 0, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0;
}

void serveItems(const Batch& batch, int64_t lane, const LaneLink& link) {
  const Recipe& recipe = batch.recipe;
  SignalQueue signals(signalSet({SIGCHLD, SIGTERM}));

  ChildPlan command{.cwd = recipe.cwd, .gated = recipe.input || recipe.slurm};
  if (recipe.input)
    command.inputPath =
        *recipe.input == Recipe::kStoredInput ? batch.home.input(batch.id) : *recipe.input;
  if (recipe.input == Recipe::kStoredInput) command.inputCopyFolder = batch.home.outputs();

  if (batch.allocation) setenv("PATH", batch.allocation->toolPath.c_str(), 1);

  while (const std::optional<LaneLink::Message> message = link.receive()) {
    const auto order = decodeFields<ItemOrder>(message->bytes);
    command.argv = itemCommand(recipe, order.value, order.number, lane);
    command.environment.set("BG_ITEM", order.value)
        .set("BG_ITEM_NUMBER", std::to_string(order.number));
    for (const auto& variable :
         {std::optional<std::string>("BG_SLOT"), order.lease.variable, recipe.slotVariable}) {
      if (variable) command.environment.set(*variable, order.lease.slot.value_or(""));
    }
    ItemReport report = runItem(batch, order.number, command, signals, link);
    report.laneRetires = hasChildren();
    link.send(LanePacket::Report, encodeFields(report));
    if (report.laneRetires) return;
  }
}

/// Leaves by _exit, since the runner's objects, its connection above all, are not this process's.
[[noreturn]] void becomeLane(const Batch& batch, int64_t lane, const LaneLink& link, int runner) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != runner) _exit(1);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_NAME, "bg-lane");
  // Above all the runner's ends of the other lanes' links, whose closing those must see.
  for (int other = STDERR_FILENO + 1; other < link.descriptor(); ++other) close(other);
  closefrom(link.descriptor() + 1);
  try {
    serveItems(batch, lane, link);
  } catch (const std::exception& error) {
    logWarning(batch.home, batch.id, std::string("A lane failed: ") + error.what());
  }
  _exit(0);
}

}  // namespace

Lane::Lane(const Batch& batch, int64_t number) {
  auto [ourEnd, itsEnd] = LaneLink::makePair();
  const int runner = getpid();
  pid_ = fork();
  if (pid_ == 0) becomeLane(batch, number, itsEnd, runner);
  if (pid_ < 0) throw SystemError("create a process for", "an item");
  link_.emplace(std::move(ourEnd));
}

Lane::~Lane() {
  link_.reset();
  TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
}

}  // namespace bg
