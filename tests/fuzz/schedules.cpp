// Builds on: store_model
#include "store/model/schedule.hpp"
#include "tests/fuzz/target.hpp"

namespace bg::fuzz {
namespace {

void checkSchedule(const std::string& input) {
  const auto schedule =
      accepted([&] { return Schedule(Recipe{.every = input, .timeZone = "Europe/Berlin"}); });
  if (!schedule) return;
  constexpr int64_t kBeforeTheClockJumps = 1'774'745'000'000;
  const int64_t first = schedule->first(kBeforeTheClockJumps);
  const int64_t second = schedule->after(first, first).next;
  require(kBeforeTheClockJumps <= first && first < second, "times go forward");
  require(schedule->after(first, second).missed == 1, "a time that has passed is counted once");
}

const Target kSchedules("schedules", checkSchedule,
                        {"1h30m", "mon-fri 9:00", "weekends at 3 pm", "@daily",
                         "*/5 2-4,7 29 feb-mar 7"});

}  // namespace
}  // namespace bg::fuzz
