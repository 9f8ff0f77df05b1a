#include "runtime/supervisor/lifecycle.hpp"

#include <random>

#include "tests/support/catch.hpp"

namespace bg::test {
namespace {

using Action = Lifecycle::Action;

const Instant kStart;
const Outcome kSuccess{Reason::Exited, std::nullopt, 0};
const Outcome kFailure{Reason::Exited, "Exited with code 1", 1};
const Outcome kKill{Reason::User, "Killed"};

Lifecycle started(const Recipe& recipe) {
  Lifecycle life(recipe, 5s, {});
  life.attemptBegan();
  life.commandStarted(kStart);
  return life;
}

/// Plays a supervisor and a random world, and checks each step against what has really happened.
class Simulation {
 public:
  explicit Simulation(unsigned seed)
      : random_(seed),
        recipe_{.timeout = chance(2) ? std::optional(Millis(2s)) : std::nullopt,
                .delay = chance(2) ? 1s : 0s,
                .retries = static_cast<int>(random_() % 3),
                .retryDelay = chance(2) ? 1s : 0s},
        life_(recipe_, 5s, {kStart + recipe_.delay}) {}

  void run() {
    for (int step = 0; step < 10000; ++step) {
      const Action action = life_.next(time_);
      if (action == Action::Finish) return checkOutcome();
      if (action == Action::Terminate) terminated_ = true;
      if (action == Action::Kill) REQUIRE(terminated_);
      if (action == Action::Abandon) life_.processesGone("stuck");
      if (action == Action::Wait) happen();
    }
    FAIL("the task never ended");
  }

 private:
  bool chance(unsigned oneIn) { return random_() % oneIn == 0; }

  void happen() {
    if (killed_) REQUIRE((life_.stopping() && life_.deadline() != kNever));
    if (life_.wantsAttempt() && chance(2)) {
      REQUIRE((!killed_ && !running_ && time_ >= kStart + recipe_.delay));
      life_.attemptBegan();
      life_.commandStarted(time_);
      running_ = outputOpen_ = true;
      terminated_ = succeeded_ = false;
    } else if (running_ && chance(3)) {
      running_ = false;
      succeeded_ = chance(2);
      life_.commandEnded(succeeded_ ? kSuccess : kFailure);
    } else if (outputOpen_ && chance(3)) {
      outputOpen_ = false;
      life_.outputEnded();
    } else if (life_.stopping() && !running_ && chance(2)) {
      outputOpen_ = false;
      life_.processesGone();
    } else if (chance(25)) {
      killed_ = true;
      life_.stop(kKill, time_);
    } else {
      time_ += Millis(random_() % 2000);
    }
  }

  void checkOutcome() {
    const Outcome outcome = life_.outcome();
    const bool completed = outcome.status() == Status::Completed;
    REQUIRE(life_.attempt() <= recipe_.retries + 1);
    REQUIRE((outcome.status() == Status::Killed) == killed_);
    REQUIRE(completed == (succeeded_ && !terminated_ && !killed_));
    REQUIRE(completed != outcome.error.has_value());
    if (running_ || outputOpen_) REQUIRE_THAT(*outcome.error, contains("stuck"));
    if (outcome.reason == Reason::Exited && !completed)
      REQUIRE(life_.attempt() == recipe_.retries + 1);

    life_.stop({Reason::Shutdown, "late"}, time_);
    life_.commandEnded(kFailure);
    REQUIRE(life_.next(time_ + 1h) == Action::Finish);
    REQUIRE(life_.outcome().reason == outcome.reason);
  }

  std::mt19937 random_;
  Recipe recipe_;
  Lifecycle life_;
  Instant time_ = kStart;
  bool running_ = false;
  bool outputOpen_ = false;
  bool succeeded_ = false;
  bool terminated_ = false;
  bool killed_ = false;
};

}  // namespace

TEST_CASE("a task ends when its command has exited and its output is closed") {
  Lifecycle life = started({});
  CHECK(life.deadline() == kNever);
  life.commandEnded(kSuccess);
  CHECK(life.next(kStart) == Action::Wait);
  CHECK(life.phase() == Phase::Draining);
  life.outputEnded();
  CHECK(life.next(kStart) == Action::Finish);
  CHECK(life.outcome().status() == Status::Completed);
}

TEST_CASE("a timeout terminates, kills after the grace, and names what would not die") {
  Lifecycle life = started({.timeout = 10s, .retries = 5});
  CHECK(life.next(kStart + 9s) == Action::Wait);
  CHECK(life.next(kStart + 10s) == Action::Terminate);
  CHECK(life.deadline() == kStart + 13s);
  CHECK(life.next(kStart + 13s) == Action::Kill);
  CHECK(life.next(kStart + 17s) == Action::Wait);
  CHECK(life.next(kStart + 18s) == Action::Abandon);
  life.processesGone("process 7 (x) would not die");
  CHECK(life.next(kStart + 18s) == Action::Finish);
  CHECK(life.outcome().error == "Timed out after 10s; process 7 (x) would not die");
}

TEST_CASE("the grace counts from when TERM has been sent") {
  Lifecycle life = started({});
  life.stop({Reason::User, "Killed"}, kStart);
  CHECK(life.next(kStart) == Action::Terminate);
  life.signalled(kStart + 4s);
  CHECK(life.next(kStart + 6s) == Action::Wait);
  CHECK(life.next(kStart + 7s) == Action::Kill);
}

TEST_CASE("the patience counts from when KILL has been sent") {
  Lifecycle life = started({});
  life.stop({Reason::User, "Killed"}, kStart, 0s);
  CHECK(life.next(kStart) == Action::Terminate);
  CHECK(life.next(kStart) == Action::Kill);
  life.signalled(kStart + 9s);
  CHECK(life.next(kStart + 13s) == Action::Wait);
  CHECK(life.next(kStart + 14s) == Action::Abandon);
}

TEST_CASE("the timeout does not run until the command has started") {
  Lifecycle life({.timeout = 1s}, 5s, {});
  life.attemptBegan();
  CHECK(life.next(kStart + 1h) == Action::Wait);
  CHECK(life.phase() == Phase::Waiting);
  life.commandStarted(kStart + 1h);
  CHECK(life.deadline() == kStart + 1h + 1s);
}

TEST_CASE("a start time follows the wall clock, and holds back only the first attempt") {
  Lifecycle life({.at = 60'000}, 5s, {});
  CHECK(life.next(kStart, 50'000) == Action::Wait);
  CHECK(life.deadline() == kStart + 10s);
  CHECK(life.next(kStart + 10s, 30'000) == Action::Wait);
  CHECK(life.deadline() == kStart + 40s);
  CHECK(life.next(kStart + 11s, 60'000) == Action::Ready);
  CHECK(Lifecycle({.at = 60'000}, 5s, {kStart, 1}).next(kStart, 0) == Action::Ready);
}

TEST_CASE("a shortage is waited out for five seconds, and uses up no attempt") {
  Lifecycle life({}, 5s, {});
  Instant time = kStart;
  while (life.wantsAttempt()) {
    life.startFailed(SystemError("fork", "it", EAGAIN), time);
    if (life.awaitsAttempt()) time = life.deadline();
    life.next(time);
  }
  CHECK(time == kStart + 5100ms);
  CHECK(life.attempt() == 0);
  CHECK(life.outcome().reason == Reason::StartFailed);
}

TEST_CASE("property: any order of events ends once, with a true outcome") {
  for (unsigned seed = 0; seed < 5000; ++seed) {
    INFO("seed " << seed);
    Simulation(seed).run();
  }
}

TEST_CASE("a service's pause grows, a healthy run resets it, and five quick failures end it") {
  Instant time = kStart;
  Lifecycle life({.restart = Restart::OnFailure}, 5s, {});
  const auto failAfter = [&](Millis run) {
    life.attemptBegan();
    life.commandStarted(time);
    time += run;
    life.commandEnded(kFailure);
    REQUIRE(life.next(time) == Action::Terminate);
    life.processesGone();
    if (life.next(time) == Action::Finish) return int64_t{-1};
    const Millis pause = std::chrono::duration_cast<Millis>(life.deadline() - time);
    time += pause;
    REQUIRE(life.next(time) == Action::Ready);
    return pause.count();
  };
  std::vector<int64_t> pauses;
  for (const Millis run : {1s, 1s, 1s, 9s, 10s, 1s, 1s, 1s, 1s, 1s})
    pauses.push_back(failAfter(run));
  CHECK(pauses == std::vector<int64_t>{250, 500, 1000, 2000, 250, 500, 1000, 2000, 4000, -1});
  CHECK(life.outcome().error == "Exited with code 1; gave up after 5 quick failures in a row");
}

TEST_CASE("only a service that always restarts, and has been healthy, outlasts any outage") {
  const auto attemptsOf = [](const Recipe& recipe) {
    Lifecycle life = started(recipe);
    Instant time = kStart + RestartPolicy::kHealthyRun;
    life.commandEnded(kFailure);
    life.next(time);
    life.processesGone();
    while (life.next(time) != Action::Finish && life.attempt() < 100) {
      REQUIRE((life.deadline() > time && life.deadline() <= time + 30s));
      time = life.deadline();
      life.next(time);
      life.startFailed(Error("Cannot read .env"), time);
    }
    return life.attempt();
  };
  CHECK(attemptsOf({.restart = Restart::Always}) == 100);
  CHECK(attemptsOf({.restart = Restart::OnFailure}) == 6);
  CHECK(attemptsOf({.retries = 8, .restart = Restart::Always}) == 9);
  CHECK(attemptsOf({.retries = Recipe::kUnlimitedRetries, .restart = Restart::OnFailure}) == 100);
}

TEST_CASE("unlimited retries do not follow each other at once") {
  Lifecycle life = started({.retries = Recipe::kUnlimitedRetries});
  life.commandEnded(kFailure);
  life.outputEnded();
  CHECK(life.next(kStart) == Action::Wait);
  CHECK(life.deadline() == kStart + 250ms);
}

TEST_CASE("a watched service that has given up waits for a change") {
  Lifecycle life = started({.retries = 1, .restart = Restart::Always, .watched = {"/src"}});
  life.commandEnded(kFailure);
  REQUIRE(life.next(kStart) == Action::Terminate);
  life.processesGone();
  CHECK(life.next(kStart) == Action::Wait);
  CHECK(life.awaitsChange());
  CHECK(life.attemptError() == "Exited with code 1; gave up after 1 quick failure");
  life.filesChanged(kStart + 1h);
  CHECK(life.next(kStart + 1h) == Action::Ready);
}

TEST_CASE("a kill wins over a restart that is under way") {
  Lifecycle life = started({.restart = Restart::Always});
  life.restart(kStart);
  REQUIRE(life.next(kStart) == Action::Terminate);
  life.stop(kKill, kStart);
  life.processesGone();
  REQUIRE(life.next(kStart) == Action::Finish);
  CHECK(life.outcome().error == kKill.error);
}

}  // namespace bg::test
