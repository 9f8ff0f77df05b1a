#include "store/base/format.hpp"
#include "store/model/schedule.hpp"
#include "tests/support/sandbox.hpp"

namespace bg::test {
namespace {

/// The next times, in seconds.
std::string comingTimes(const char* every, const char* zone, int64_t seconds, int count) {
  const Schedule schedule(Recipe{.every = every, .timeZone = zone});
  std::string times;
  for (int64_t time = seconds * 1000; count > 0; --count) {
    time = schedule.after(time, time).next;
    times += formatted("{}{}", times.empty() ? "" : " ", time / 1000);
  }
  return times;
}

}  // namespace

TEST_CASE_METHOD(Sandbox, "a calendar comes when systemd's does") {
  for (const auto& [ours, theirs] :
       std::vector<std::pair<const char*, const char*>>{{"3am", "03:00"},
                                                        {"Mon-Fri 9:00", "Mon..Fri 09:00"},
                                                        {"weekends at 6:30 pm", "Sat,Sun 18:30"},
                                                        {"*/20 4-6 * * 7", "Sun 04..06:00/20"},
                                                        {"0 12 29 feb *", "*-02-29 12:00"},
                                                        {"0 12 */2 * fri", "Fri *-*-01/2 12:00"},
                                                        {"@monthly", "monthly"}}) {
    for (const char* zone : {"America/New_York", "Australia/Lord_Howe"}) {
      CAPTURE(ours, zone);
      CHECK(comingTimes(ours, zone, 1'741'300'000, 10) ==
            out(formatted("TZ={} systemd-analyze calendar --base-time @1741300000 --iterations 10 "
                          "'{}' | sed -n 's/.*(in UTC): //p' | date -f - +%s | xargs",
                          zone, theirs)));
    }
  }
}

TEST_CASE_METHOD(Sandbox, "a calendar follows cron for both days, and for daylight saving") {
  const auto check = [&](const char* every, const char* zone, const std::string& utc) {
    const std::string times = out("printf '2025-%s\\n' " + utc + " | date -uf - +%s | xargs");
    CAPTURE(every, zone);
    CHECK(comingTimes(every, zone, std::stoll(times), 2) == times.substr(times.find(' ') + 1));
  };
  check("0 0 13 * mon", "UTC", "06-08T00:00 06-09T00:00 06-13T00:00");
  check("2:30", "Europe/Berlin", "03-29T01:30 03-30T01:00 03-31T00:30");
  check("2:30", "Europe/Berlin", "10-25T00:30 10-26T00:30 10-27T01:30");
  check("1:30", "America/New_York", "11-01T05:30 11-02T05:30 11-03T06:30");
  check("daily", "America/Santiago", "09-06T04:00 09-07T04:00 09-08T03:00");
  check("2:15", "Australia/Lord_Howe", "10-03T15:45 10-04T15:30 10-05T15:15");
  check("hourly", "Europe/Berlin", "10-26T00:00 10-26T01:00 10-26T02:00");
}

}  // namespace bg::test
