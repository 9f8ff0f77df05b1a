#include "cmd/cli/values.hpp"

#include <csignal>
#include <cstdlib>
#include <ctime>
#include <random>

#include "store/base/error.hpp"
#include "store/base/quantities.hpp"
#include "tests/support/catch.hpp"

namespace bg::test {
namespace {

/// The same words in random letter case, with random spaces between them.
std::string asTyped(const std::vector<std::string>& words, std::mt19937& random) {
  std::string text;
  for (const std::string& word : words) {
    text.append(random() % 3, ' ');
    for (const char letter : word) {
      text += random() % 2 == 0 ? letter : static_cast<char>(std::toupper(letter));
    }
  }
  return text.append(random() % 2, '\t');
}

}  // namespace

TEST_CASE("durations read as people write them") {
  CHECK(parseDuration("90") == 90s);
  CHECK(parseDuration("1.5s") == 1500ms);
  CHECK(parseDuration(".5") == 500ms);
  CHECK(parseDuration("250ms") == 250ms);
  CHECK(parseDuration("1h30m") == 90min);
  CHECK(parseDuration("2d") == 48h);
  CHECK(parseDuration("10\u00A0min") == 10min);
  CHECK(parseDuration("1 Hour, 5 minutes") == 65min);
  CHECK(parseDuration("0.0001s") == 1ms);
  for (const char* bad :
       {"", "s", "-1", "1h30", "1,5s", "1.2.3", "1e3", "5 months", "1:30", "inf", "99999999999d"}) {
    INFO(bad);
    CHECK_THROWS_AS(parseDuration(bad), UsageError);
  }
}

TEST_CASE("sizes read in powers of 1024") {
  CHECK(parseSize("4096") == 4096);
  CHECK(parseSize("64k") == 65536);
  CHECK(parseSize("20MB") == 20971520);
  CHECK(parseSize("1 GiB") == 1073741824);
  CHECK(parseSize("1.5K") == 1536);
  for (const char* bad : {"", "k", "-1", "1.5", "1,000", "1k1", "3 apples", "99999999T"}) {
    INFO(bad);
    CHECK_THROWS_AS(parseSize(bad), UsageError);
  }
}

TEST_CASE("property: case and spacing never change a duration or a size") {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    const auto hours = static_cast<int64_t>(random() % 1000);
    const auto seconds = static_cast<int64_t>(random() % 1000);
    const std::string duration = asTyped(
        {std::to_string(hours), round % 2 == 0 ? "h" : "hours", std::to_string(seconds), "sec"},
        random);
    const std::string size = asTyped({std::to_string(hours), round % 2 == 0 ? "m" : "mib"}, random);
    INFO(duration << size);
    REQUIRE(parseDuration(duration).count() == hours * 3'600'000 + seconds * 1000);
    REQUIRE(parseSize(size) == hours << 20);
  }
}

TEST_CASE("property: what bg prints as a duration or a size reads back, rounded down") {
  std::mt19937_64 random(2);
  for (int round = 0; round < 2000; ++round) {
    const auto amount = static_cast<int64_t>(random() >> (23 + random() % 40));
    INFO(amount);
    for (const int64_t read :
         {parseDuration(durationText(Millis(amount))).count(), parseSize(sizeText(amount))}) {
      REQUIRE(read <= amount);
      REQUIRE(read >= amount * 9 / 10);
    }
  }
}

TEST_CASE("past times are durations, day names or dates with the year first") {
  setenv("TZ", "CET-1", 1);
  tzset();
  constexpr int64_t kMidnight = 1773442800000;  // 2026-03-14 00:00 in that zone
  constexpr int64_t kHour = 3'600'000;
  const auto time = [&](const char* text) { return parsePastTime(text, kMidnight + 12 * kHour); };
  CHECK(time("2 hours ago") == kMidnight + 10 * kHour);
  CHECK(time("Today") == kMidnight);
  CHECK(time("yesterday") == kMidnight - 24 * kHour);
  for (const char* date : {"2026-03-14", "2026/3/14", "14 mar 2026", "March 14, 2026"}) {
    CHECK(time(date) == kMidnight);
  }
  for (const char* nine :
       {"2026-03-14 09:00", "2026-03-14t08:00:00z", "2026-03-14T10:00:00.000+02:00",
        "2026-03-14 9:00 am", "2026-03-14 08:00 UTC"}) {
    CHECK(time(nine) == kMidnight + 9 * kHour);
  }
  for (const char* five :
       {"yesterday 5pm", "5pm", "fri 17:00", "13 mar 5pm", "2026-3-13 at 5 PM"}) {
    INFO(five);
    CHECK(time(five) == kMidnight - 7 * kHour);
  }
  CHECK(time("saturday") == kMidnight);
  CHECK(time("2026-03-14 00:00:01.25") == kMidnight + 1250);
  CHECK_THROWS_WITH(parseCutOff("1:30"), contains("a duration or a time"));
  CHECK(time("@1773442800") == kMidnight);
  CHECK(time("3600") == kMidnight + 11 * kHour);
  CHECK(time("60 MIN") == kMidnight + 11 * kHour);
  for (const char* bad : {"01/02/2026", "01/02/03", "2026-02-30", "20260314", "2025", "1773442800",
                          "6M", "6 M ago", "soon", ""}) {
    INFO(bad);
    CHECK_THROWS_AS(time(bad), UsageError);
  }
}

TEST_CASE("a coming time reads as typed, also over a change of the clocks") {
  setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
  tzset();
  const int64_t now = parsePastTime("2026-03-28 12:00");  // A Saturday, before the change.
  const auto [typed, meant] = GENERATE(table<std::string, std::string>({
      {"23:30", "2026-03-28 23:30"},
      {"9:00", "2026-03-29 09:00"},
      {" 9 PM", "2026-03-28 21:00"},
      {"12:30am", "2026-03-29 00:30"},
      {"midnight", "2026-03-29"},
      {"Tomorrow at 13:00:05", "2026-03-29 13:00:05"},
      {"9am tomorrow", "2026-03-29 09:00"},
      {"sat 11:00", "2026-04-04 11:00"},
      {"Monday noon", "2026-03-30 12:00"},
      {"2026-05-01T07:00Z", "2026-05-01 09:00"},
      {"2027-4-1 5pm", "2027-04-01 17:00"},
      {"1 apr 2027 noon", "2027-04-01 12:00"},
      {"5:30 pm on April 1, 2027", "2027-04-01 17:30"},
      {"apr 1 5 pm", "2026-04-01 17:00"},
      {"1 jan", "2027-01-01"},
      {"29 feb", "2028-02-29"},
      {"monday", "2026-03-30"},
      {"saturday", "2026-04-04"},
      {"tomorrow", "2026-03-29"},
      {"tomorrow 5pm UTC", "2026-03-29 19:00"},
      {"23:00 -05:00", "2026-03-29 06:00"},
  }));
  CHECK(parseComingTime(typed, now) == parsePastTime(meant));
  for (const char* bad :
       {"today 9:00", "2026-03-27", "24:30", "13pm", "9", "2h", "today", "", "+05", "at", "30 feb",
        "28 mar 9:00", "yesterday", "apr 2027", "mon tue 9:00", "@1774695600000"}) {
    INFO(bad);
    CHECK_THROWS_AS(parseComingTime(bad, now), UsageError);
  }
}

TEST_CASE("progress, statuses and signals read as typed") {
  for (const char* quarter : {"1/4", " 25 % ", "0.25", "5 / 20", "1 of 4", "25e-02"})
    CHECK(parseProgress(quarter) == 0.25);
  for (const char* bad : {"42", "101%", "5/4", "0/0", "-1%", "half", "", "1/2/3"}) {
    CHECK_THROWS_AS(parseProgress(bad), UsageError);
  }
  CHECK(parseStatuses(" Failed, KILLED") == std::vector{Status::Failed, Status::Killed});
  CHECK_THROWS_AS(parseStatuses(""), UsageError);
  for (const char* term : {"term", "SIGTERM", " 15 ", "SigTerm"})
    CHECK(parseSignal(term) == SIGTERM);
  CHECK_THROWS_AS(parseSignal("0"), UsageError);
}

}  // namespace bg::test
