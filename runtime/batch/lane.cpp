#include "runtime/batch/lane.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <list>

#include "runtime/batch/item_command.hpp"
#include "runtime/batch/item_results.hpp"
#include "runtime/batch/start_notice.hpp"
#include "runtime/output/warning_log.hpp"
#include "runtime/process/reaping.hpp"
#include "runtime/process/sigkill.hpp"
#include "runtime/process/signals.hpp"
#include "runtime/process/task_variables.hpp"
#include "runtime/process/tree.hpp"
#include "runtime/supervisor/attempt_driver.hpp"
#include "store/base/fields.hpp"
#include "store/base/removal.hpp"

namespace bg {
namespace {

bool hasChildren() {
  siginfo_t ignored{};
  return waitid(P_ALL, 0, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0;
}

/// Sends the output of items to the runner, and never waits for that while an item runs.
class LinkSink : public AttemptSink {
 public:
  explicit LinkSink(const LaneLink& link) : link_(link) {}

  void take(OutputChannel& channel, Stream stream, bool last) override {
    static std::array<char, size_t{64} * 1024> buffer;
    // The last is bounded by the largest pipe, since a survivor may go on writing.
    for (int reads = last ? 16 : 1; reads > 0 && !channel.ended(); --reads) {
      const ssize_t count = read(channel.descriptor(), buffer.data(), buffer.size());
      if (count == 0 || (count < 0 && errno != EAGAIN)) channel.close();
      if (count <= 0) return;
      add(stream == Stream::Out ? LanePacket::Out : LanePacket::Err,
          {buffer.data(), static_cast<size_t>(count)});
    }
  }
  bool makeRoom() override { return send(false); }
  [[nodiscard]] pollfd roomSource() const override { return {link_.descriptor(), POLLOUT, 0}; }

  void add(LanePacket kind, std::string bytes) { unsent_.emplace_back(kind, std::move(bytes)); }

  /// Says whether all has been sent.
  bool send(bool wait) {
    while (!unsent_.empty() && link_.send(unsent_.front().first, unsent_.front().second, wait)) {
      unsent_.pop_front();
    }
    return unsent_.empty();
  }

 private:
  const LaneLink& link_;
  std::list<std::pair<LanePacket, std::string>> unsent_;
};

/// SIGTERM means that the whole batch is being stopped, and SIGCONT that it was paused.
void takeSignals(SignalQueue& signals, AttemptDriver& driver, const Backend& backend) {
  // The supervisor forces the end, after a grace that only it knows.
  constexpr Millis kNoGraceOfOurs = 24h * 365;
  while (const std::optional<int> number = signals.take()) {
    if (*number == SIGCHLD) {
      driver.reapChildren();
    } else if (*number == kLaneReportSignal) {
      driver.noteActivity();
    } else if (*number != SIGTERM) {
      driver.notePaused(*number == kLanePauseSignal);
    } else {
      if (backend.stopReachesItems()) driver.noteAskedToEnd();
      driver.life().stop({Reason::User, "Killed with its batch"}, now(), kNoGraceOfOurs);
    }
  }
}

/// Gives an attempt a report, a result file and a count of its usage that are its own.
void startAfresh(ChildPlan& command, const Home& home, const std::string& batch, int64_t number,
                 int attempt) {
  const std::string result = itemResultPath(home, batch, number);
  if (attempt > 1) removeWhatever(result);
  command.environment.set("BG_RESULT_FILE", result).set("BG_ITEM_ATTEMPT", std::to_string(attempt));
  forgetUsageOfReaped();
}

std::optional<int64_t> peakMemoryOf(const Attempt* attempt) {
  const auto usage = attempt != nullptr ? attempt->execution().usage() : std::nullopt;
  return usage ? std::optional(usage->maxRssKib) : std::nullopt;
}

void serveItems(const Batch& batch, int64_t lane, const LaneLink& link) {
  Assignment assignment{batch.id, batch.home.root(), {.umask = usePrivateUmask()}, batch.recipe};
  assignment.recipe.at.reset();  // That was the start of the whole.
  const Recipe& recipe = assignment.recipe;
  const Backend& backend = Backend::of(recipe);
  SignalQueue signals(signalSet({SIGCHLD, SIGTERM, SIGCONT, kLaneReportSignal, kLanePauseSignal}));
  LinkSink sink(link);
  ChildPlan command;
  if (!variesByAttempt(recipe)) command = planChild(ChildRole::Item, assignment);
  std::vector<pollfd> sources{{signals.descriptor(), POLLIN, 0}, {}};
  Allocation allocation = batch.allocation;

  while (const std::optional<LaneLink::Message> message = link.receive()) {
    const auto order = decodeFields<ItemOrder>(message->bytes);
    assignment.recipe.timeout = order.timeout;
    assignment.recipe.idleTimeout = order.idleTimeout;
    allocation.jobId = order.jobId;
    StartNotice notice(link, order);
    AttemptDriver driver(assignment, {recipe, kKillPatience, {.attempts = order.attemptsUsed}},
                         sink);
    const Lifecycle& life = driver.life();
    const auto makeAttempt = [&] {
      if (variesByAttempt(recipe)) command = planChild(ChildRole::Item, assignment);
      const ItemParameters parameters = parametersFromJson(order.paramsJson);
      command.argv = itemCommand(recipe, order.value, order.number, lane, parameters);
      giveParameters(command.environment, parameters);
      aimAtItem(command, recipe, order.number, order.value, order.lease);
      startAfresh(command, batch.home, batch.id, order.number, life.attempt() + 1);
      return std::make_unique<Attempt>(
          assignment, order.lease, command, true, [&](const ChildPlan& plan) {
            return backend.prepareItem(allocation, recipe, batch.id, order.number, plan);
          });
    };
    takeSignals(signals, driver, backend);
    for (auto action = driver.step(); action != Lifecycle::Action::Finish; action = driver.step()) {
      if (life.wantsAttempt()) {
        std::unique_ptr<Attempt> attempt = driver.prepare(makeAttempt);
        if (const auto failed = attempt ? driver.life().takeRepeatedAttempt() : std::nullopt)
          sink.add(LanePacket::Retry, failed->error.value_or(""));
        if (attempt) driver.begin(std::move(attempt));
      } else if (action == Lifecycle::Action::Wait) {
        sources[1] = notice.update(driver.attempt());
        driver.await(sources);
        if (sources[1].revents != 0) notice.takeAnswer();
        if (sources[0].revents != 0) takeSignals(signals, driver, backend);
        driver.takeNews();
      }
    }
    ItemReport report{life.outcome(), life.attempt(), hasChildren(),
                      peakMemoryOf(driver.attempt())};
    report.putBack = !notice.conclude(
        report.outcome, driver.attempt() != nullptr && driver.attempt()->state().foundJobFull);
    sink.add(LanePacket::Report, encodeFields(report));
    sink.send(true);
    if (report.laneRetires) return;
  }
}

/// Leaves by _exit, since the runner's objects, its connection above all, are not this process's.
[[noreturn]] void becomeLane(const Batch& batch, int64_t lane, const LaneLink& link, int runner) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != runner) _exit(1);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_NAME, std::string(kLaneName).c_str());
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
