#include "cmd/run/option_value.hpp"

#include "cmd/cli/values.hpp"
#include "runtime/slurm/arguments.hpp"
#include "runtime/sweep/grid.hpp"
#include "store/base/error.hpp"
#include "store/base/file.hpp"
#include "store/base/text.hpp"
#include "store/model/schedule.hpp"
#include "store/model/time_zone.hpp"

namespace bg {
namespace {

using Syntax = TaskOption::Syntax;

bool meansNoLimit(std::string_view text) {
  const std::string word = lowerCase(trimmed(text));
  return word == "none" || word == "unlimited";
}

Restart parseRestart(std::string_view text) {
  std::string word = lowerCase(text);
  std::erase_if(word, [](char letter) { return letter == '-' || letter == '_' || letter == ' '; });
  if (word == "always") return Restart::Always;
  if (word == "onfailure") return Restart::OnFailure;
  if (word == "no" || word == "never") return Restart::Never;
  throw UsageError(
      formatted("'{}' is no restart policy. Use on-failure, always or no", visible(text)));
}

void setVariable(std::vector<std::string>& entries, const std::string& entry) {
  if (entry.find('=') == std::string::npos || entry.starts_with('=')) {
    throw UsageError(formatted("'{}' is not KEY=VALUE", visible(entry)));
  }
  const std::string key = entry.substr(0, entry.find('=') + 1);
  std::erase_if(entries, [&](const std::string& old) { return old.starts_with(key); });
  entries.push_back(entry);
}

void setOutputCap(Recipe& recipe, std::string_view text) {
  recipe.limitOutput = !meansNoLimit(text);
  if (!recipe.limitOutput) return;
  // Rotation is the default only with the default size.
  recipe.rotate = recipe.rotatesByChoice();
  recipe.maxOutput = parseSize(text);
  if (recipe.maxOutput == 0) throw UsageError("0 leaves no room. For no limit, use none");
}

int64_t parsePort(std::string_view text) {
  constexpr int64_t kLastPort = 65535;
  if (lowerCase(trimmed(text)) == "auto") return Recipe::kAnyPort;
  try {
    return parseInteger(text, 1, kLastPort);
  } catch (const UsageError&) {
    throw UsageError(
        formatted("'{}' is no port. Use auto, or a number from 1 to {}", visible(text), kLastPort));
  }
}

std::string parseSchedule(std::string_view text) {
  Millis interval = 0ms;
  try {
    interval = parseDuration(text);
  } catch (const UsageError&) {
    // Then it must be a calendar.
    interval = -1ms;
  }
  if (interval >= 1s) return Schedule::intervalText(interval);
  if (interval >= 0ms) throw UsageError("the shortest interval is 1s");
  try {
    const Calendar calendar(text);
  } catch (const UsageError& error) {
    throw UsageError(formatted(
        "'{}' is no schedule: {}. Write it like 10m, 03:00, 'mon-fri 9:00', daily or '*/5 * * * *'",
        visible(text), error.what()));
  }
  return std::string(trimmed(text));
}

int64_t numberOf(const TaskOption& option, std::string_view text) {
  if (option.syntax == Syntax::Signal) return parseSignal(text);
  if (option.syntax == Syntax::Time) return parseComingTime(text);
  if (option.syntax == Syntax::Size) return parseMemory(text);
  if (option.syntax == Syntax::Jobs) return parseJobs(text);
  if (option.syntax == Syntax::Port) return parsePort(text);
  if (option.syntax == Syntax::Retries && lowerCase(trimmed(text)) == "unlimited")
    return Recipe::kUnlimitedRetries;
  return parseInteger(text, option.least, option.most);
}

// One for each type of member.

void readInto(const TaskOption& option, const std::string& text, bool& value) {
  value = option.syntax != Syntax::Flag || (text == "true") != option.name().starts_with("no-");
}

void readInto(const TaskOption& option, const std::string& text, std::signed_integral auto& value) {
  value = static_cast<std::remove_reference_t<decltype(value)>>(numberOf(option, text));
}

void readInto(const TaskOption&, const std::string& text, Millis& value) {
  value = parseDuration(text);
}

void readInto(const TaskOption&, const std::string& text, Restart& value) {
  value = parseRestart(text);
}

void readInto(const TaskOption& option, const std::string& text, std::string& value) {
  value = option.syntax == Syntax::Name       ? parseName(text)
          : option.syntax == Syntax::Variable ? parseVariableName(text)
          : option.syntax == Syntax::Schedule ? parseSchedule(text)
          : option.syntax == Syntax::Key      ? std::string(trimmed(text))
                                              : text;
}

void readInto(const TaskOption& option, const std::string& text, std::vector<std::string>& values) {
  if (option.syntax == Syntax::Assignment) return setVariable(values, text);
  if (option.syntax == Syntax::SlurmArgument) return addSlurmArgument(values, text);
  if (option.syntax == Syntax::Slots) {
    values = parseSlots(text);
  } else if (option.syntax == Syntax::Path) {
    if (std::ranges::count(values, absolutePath(text)) == 0) values.push_back(absolutePath(text));
  } else {
    values.push_back(text);
  }
}

template <typename Value>
void readInto(const TaskOption& option, const std::string& text, std::optional<Value>& value) {
  if ((option.syntax == Syntax::TimeLimit && (meansNoLimit(text) || parseDuration(text) == 0ms)) ||
      (option.syntax == Syntax::Size && parseMemory(text) == 0)) {
    value.reset();
  } else {
    readInto(option, text, value.emplace());
  }
}

}  // namespace

void applyOption(const TaskOption& option, const std::string& text, Recipe& recipe) {
  const bool mustBeFilled = option.syntax == Syntax::Filled || option.syntax == Syntax::Key ||
                            option.syntax == Syntax::Path;
  if (mustBeFilled && trimmed(text).empty()) throw UsageError("it is empty");
  if (option.syntax == Syntax::OutputCap) return setOutputCap(recipe, text);
  if (option.syntax == Syntax::Grid) {
    parseGrids({text});
    recipe.gridsOnly |= !std::exchange(recipe.batch, true);
  } else if (option.name() == "each" || option.name() == "each-from") {
    recipe.batch = true;
    recipe.gridsOnly = false;
  }
  option.visit([&](auto member) { readInto(option, text, recipe.*member); },
               [&](Until until) {
                 recipe.needs.push_back({text, until});
               });
  recipe.rotate |= recipe.rotateAsked;
  if (option.key == "notify") recipe.notifyAsked = recipe.notify;
  if (option.key == "tz") checkZone(recipe.timeZone.value_or(""));
}

}  // namespace bg
