#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "store/base/clock.hpp"
#include "store/model/task.hpp"

// Option values as people type them: any letter case, with or without spaces. Each throws
// UsageError with the text and the forms that would do.

namespace bg {

/// "90", "1.5s", "250ms", "1h30m", "2d", "10 min". A bare number is seconds.
Millis parseDuration(std::string_view text);

/// "4096", "64k", "20MB", "1 GiB", in powers of 1024.
int64_t parseSize(std::string_view text);

/// A size of at least 1 MiB, since a smaller one lacks its unit; or 0 for "0" and "none".
int64_t parseMemory(std::string_view text);

int64_t parseInteger(std::string_view text, int64_t least, int64_t most = INT32_MAX);

/// For -j: "4", "50%" of the CPUs rounded up, or "0" for as many as can be, which is
/// kMaxRunningTasks.
int64_t parseJobs(std::string_view text);

/// Unix milliseconds for a duration before `now`, or for a day, a time or both, as DayAndTime reads
/// them. "monday" and "9pm" are the latest that have come.
int64_t parsePastTime(std::string_view text, int64_t now = unixMillis());

/// As parsePastTime, for --since. Warns of a time that is still to come.
int64_t parseSince(std::string_view text);

/// As parsePastTime, for deleting what is older. Refuses a time that is still to come, and says how
/// it reads a bare number.
int64_t parseCutOff(std::string_view text);

/// Unix milliseconds for a day, a time or both. "monday" and "9pm" are the next to come. One that
/// has passed is refused.
int64_t parseComingTime(std::string_view text, int64_t now = unixMillis());

/// "3/10", "42%" or "0.42", as a fraction.
double parseProgress(std::string_view text);

/// One status, or several with commas between.
std::vector<Status> parseStatuses(std::string_view text);

int parseSignal(std::string_view text);

/// The distinct names in "0,1, 2".
std::vector<std::string> parseSlots(std::string_view text);

std::string parseVariableName(std::string_view text);

/// An owner's or a queue's name, without surrounding white space.
std::string parseName(std::string_view text);

}  // namespace bg
