#include "runtime/watch/loop_guard.hpp"

#include "tests/support/catch.hpp"

namespace bg::test {
namespace {

Burst burstAt(Millis time, std::vector<std::string> changed,
              std::vector<std::string> created = {}) {
  return {std::move(changed), std::move(created), time, time, time};
}

}  // namespace

TEST_CASE("a task's own writes end their loop, and a later save of that file still counts") {
  const Millis offset = GENERATE(5ms, 3000ms, 60'000ms);
  const bool namesDiffer = GENERATE(false, true);
  LoopGuard guard;
  Millis time = 1h;
  LoopGuard::Verdict verdict;
  int attempts = 0;
  do {
    time += verdict.restartAfter.value_or(0ms) + 50ms;
    guard.attemptBegan(Instant(time));
    time += offset;
    verdict = guard.judge(
        namesDiffer ? burstAt(time, {}, {std::to_string(attempts)}) : burstAt(time, {"5"}), {});
  } while (++attempts < 99 && verdict.restartAfter);
  CHECK(attempts == 6);
  CHECK(verdict.ownFile == "5");
  CHECK(guard.judge(burstAt(time + 10min, {"5"}), {}).restartAfter == 0ms);
}

TEST_CASE("saves at any steady pace are never taken for the task's own") {
  for (Millis pace = 100ms; pace < 2min; pace = pace * 5 / 4) {
    INFO(pace.count());
    LoopGuard guard;
    Millis start = 1h;
    for (Millis save = start + pace; save < 1h + 40 * pace; save += pace) {
      if (start < save) guard.attemptBegan(Instant(start));
      const LoopGuard::Verdict verdict = guard.judge(burstAt(save, {"file"}), {});
      REQUIRE((verdict.restartAfter && !verdict.ownFile));
      guard.attemptEnded(Instant(save + 50ms));
      start = save + 50ms + verdict.restartAfter.value_or(0ms);
    }
  }
}

}  // namespace bg::test
