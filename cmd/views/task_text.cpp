#include "cmd/views/task_text.hpp"

#include <utf8proc.h>

#include <array>
#include <ctime>

#include "cmd/views/item_list.hpp"
#include "runtime/delivery/message.hpp"
#include "runtime/delivery/telemetry.hpp"
#include "runtime/lookup/waiting_reason.hpp"
#include "store/base/audience.hpp"
#include "store/base/format.hpp"
#include "store/base/quantities.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

size_t widthOf(const Character& character) {
  return character.codePoint < 0x80 ? 1
                                    : static_cast<size_t>(utf8proc_charwidth(character.codePoint));
}

}  // namespace

size_t widthOf(std::string_view text) {
  size_t width = 0;
  forEachCharacter(text, [&](const Character& character) { width += widthOf(character); });
  return width;
}

std::string clipped(std::string_view text, size_t width) {
  if (widthOf(text) <= width) return std::string(text);
  std::string start;
  size_t used = 0;
  forEachCharacter(text, [&](const Character& character) {
    used += widthOf(character);
    if (used < width) start += character.bytes;
  });
  return width == 0 ? "" : start + "…";
}

std::string padded(std::string_view text, size_t width) {
  std::string cell = clipped(text, width);
  return cell.append(width - widthOf(cell), ' ');
}

std::string stateText(const Task& task) {
  const Phase phase = task.phase.value_or(Phase::Active);
  if (phase == Phase::Active) return std::string(nameOf(task.status()));
  return formatted("running ({})", nameOf(phase));
}

Colour colourOf(const Task& task) {
  constexpr std::array kByStatus{Colour::Cyan, Colour::Green, Colour::Red, Colour::Yellow};
  return kByStatus.at(static_cast<size_t>(task.status()));
}

std::string progressText(const Task& task) {
  constexpr size_t kBarWidth = 10;
  const ProgressReport report = progressOf(task);
  std::vector<std::string> parts;
  if (report.fraction) {
    // Rounded down, so that 100% means all; the nudge keeps 29/100 from reading as 28%.
    const auto percent = static_cast<size_t>(std::clamp(*report.fraction, 0.0, 1.0) * 100 + 1e-9);
    const std::string done(percent * kBarWidth / 100, '#');
    parts.push_back(formatted("[{:-<{}}] {}%", done, kBarWidth, percent));
  }
  if (report.message) parts.push_back(visible(*report.message));
  return joined(parts, " ");
}

std::string readinessText(Database& database, const Task& task) {
  if (!task.running()) return "";
  if (task.ready()) return "ready";
  return findRecipe(database, task.id).value_or(Recipe{}).tellsReadiness() ? "not ready" : "";
}

std::string bufferingHint(Database& database, const Task& task, bool awaitsLine) {
  const bool hadTime = task.outcome ? task.outcome->reason == Reason::Timeout : task.attempt > 0;
  if (!hadTime || task.output.written + task.output.unsaved > 0) return "";
  const Recipe recipe = findRecipe(database, task.id).value_or(Recipe{});
  if (recipe.pty || !(awaitsLine || recipe.readyLine)) return "";
  return formatted(
      "Its log is empty, so it may be buffering its output. Start it with {}, or with its own "
      "switch, such as PYTHONUNBUFFERED=1",
      worded("--pty", "interactive: true"));
}

std::string detailText(Database& database, const Task& task) {
  std::vector<std::string> parts;
  if (task.outcome) {
    // The short marks first, since a narrow list cuts the end.
    const bool failed = task.outcome->error.has_value();
    parts = {failed && task.rerunAs ? "rerun as " + *task.rerunAs : "", lossOf(task),
             failed ? visible(failureOf(task)) : batchProgressText(task)};
    std::erase(parts, "");
    return joined(parts, "; ");
  }
  if (task.phase == Phase::Waiting) return waitingFor(database, task);
  if (isPaused(task)) return "paused; bg-kill -s CONT resumes it";
  std::string detail = task.itemsJson ? batchProgressText(task) : progressText(task);
  if (detail.empty() && task.phase == Phase::Draining) return "a child holds its output";
  if (task.output.unsaved > 0) parts.push_back(lossOf(task));
  if (task.alerts) parts.push_back(counted(*task.alerts, "alert"));
  if (std::string state = readinessText(database, task); !state.empty()) parts.push_back(state);
  if (task.restart && task.attempt > 1) parts.push_back(counted(task.attempt - 1, "restart"));
  if (!task.restart && task.attempt > 1 && detail.empty())
    detail = formatted("attempt {}", task.attempt);
  if (!detail.empty()) parts.push_back(detail);
  return joined(parts, ", ");
}

std::string portText(const Task& task) {
  return task.port ? std::to_string(*task.port) : "";
}

std::string runTimeText(const Task& task) {
  const std::optional<int64_t> runTime = task.runTime();
  return runTime ? durationText(Millis(*runTime)) : "-";
}

std::string timeText(int64_t unixMillis, const char* format) {
  const time_t seconds = unixMillis / 1000;
  std::tm parts{};
  localtime_r(&seconds, &parts);
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), format, &parts)};
}

std::string outcomeLine(const Task& task) {
  const bool succeeded = task.rerunAs && task.status() != Status::Completed;
  return task.id + ' ' + visible(summaryOf(task)) +
         (succeeded ? "; rerun as " + *task.rerunAs : "");
}

}  // namespace bg
