#include "cmd/views/task_details.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "cmd/views/item_list.hpp"
#include "cmd/views/task_text.hpp"
#include "runtime/lookup/waiting_reason.hpp"
#include "store/base/format.hpp"
#include "store/base/quantities.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/tables/alerts.hpp"
#include "store/tables/schedules.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

std::string deliveryText(const Task& task) {
  if (!task.notify) return "off";
  if (task.notified) return "delivered";
  if (!task.running() && !task.pending) return "suppressed by a shutdown";
  return formatted("{}, {}", task.running() ? "at the end" : "pending",
                   task.trigger ? "wakes its owner" : "wakes nobody");
}

std::string sizeLine(const OutputCounts& output) {
  std::string line = sizeText(output.written);
  if (output.rotated() > 0)
    line += formatted(", the oldest {} dropped", sizeText(output.rotated()));
  if (output.unsaved > 0) line += formatted(", {} more not saved", sizeText(output.unsaved));
  return line;
}

std::string afterText(std::string json) {
  std::erase_if(json, [](char letter) { return letter == '[' || letter == ']' || letter == '"'; });
  std::replace(json.begin(), json.end(), ',', ' ');
  return json;
}

/// Whether a word of a variable's name, as in DB_PASS, apiKey or SSHPASS2, speaks of a secret.
bool namesSecret(std::string_view name) {
  constexpr auto kAnywhere =
      std::to_array<std::string_view>({"token", "secret", "passw", "passphrase", "credential"});
  constexpr auto kEndings = std::to_array<std::string_view>({"key", "keys", "pass", "pwd", "auth"});
  constexpr auto kHarmless = std::to_array<std::string_view>(
      {"monkey", "donkey", "turkey", "hockey", "hotkey", "bypass", "compass"});
  std::string words;
  bool afterSmall = false;
  for (const unsigned char letter : name) {
    if (afterSmall && std::isupper(letter) != 0) words += ' ';
    words += std::isalpha(letter) != 0 ? static_cast<char>(std::tolower(letter)) : ' ';
    afterSmall = std::islower(letter) != 0;
  }
  return std::ranges::any_of(split(words, ' '), [&](std::string_view word) {
    return std::ranges::any_of(kAnywhere,
                               [&](auto part) { return word.find(part) != word.npos; }) ||
           (std::ranges::any_of(kEndings, [&](auto end) { return word.ends_with(end); }) &&
            std::ranges::count(kHarmless, word) == 0);
  });
}

/// KEY=VALUE, without what looks like a secret. That is all from the first such name on, which may
/// be one inside the value, as in a query or a connection string; and a password in a URL.
std::string withoutSecret(std::string entry) {
  for (size_t end = 0; (end = entry.find('=', end + 1)) != std::string::npos;) {
    const size_t start = entry.find_last_of("=?&;, ", end - 1) + 1;
    if (namesSecret(entry.substr(start, end - start))) entry.replace(end + 1, entry.size(), "***");
  }
  const size_t scheme = entry.find("://");
  const size_t colon = scheme == std::string::npos ? scheme : entry.find(':', scheme + 1);
  const size_t host = entry.rfind('@');
  if (host != std::string::npos && colon < host) entry.replace(colon + 1, host - colon - 1, "***");
  return entry;
}

template <typename Number>
std::string numberText(const std::optional<Number>& number) {
  return number ? std::to_string(*number) : "";
}

}  // namespace

std::string taskDetails(Database& database, const Task& task) {
  std::string text;
  const auto fact = [&text](std::string_view label, const std::optional<std::string>& value,
                            Colour colour = Colour::None) {
    if (!value || value->empty()) return;
    text += formatted("{:13} {}\n", label, painted(visible(*value), colour));
  };
  const auto time = [](std::optional<int64_t> millis) { return millis ? timeText(*millis) : ""; };
  fact("id", task.id, Colour::Bold);
  fact("name", task.name);
  fact("description", task.description);
  fact("status", stateText(task), colourOf(task));
  if (task.phase == Phase::Waiting) fact("waiting", waitingFor(database, task));
  if (const std::string hint = bufferingHint(database, task); !hint.empty()) fact("hint", hint);
  if (isPaused(task)) fact("paused", "yes; bg-kill -s CONT resumes it");
  if (task.outcome) {
    fact("reason", std::string(nameOf(task.outcome->reason)));
    fact("error", task.outcome->error);
    fact("exit code", numberText(task.outcome->exitCode));
    fact("signal", task.outcome->signal);
  }
  fact("readiness", readinessText(database, task));
  fact("port", portText(task));
  fact("items", batchProgressText(task));
  fact("jobs", numberText(task.jobs));
  fact("progress", progressText(task));
  fact("command", task.command);
  fact("directory", task.cwd);
  fact("project", task.origin.project);
  fact("project file", task.projectFile);
  fact("rerun of", task.rerunOf);
  fact("rerun as", task.rerunAs);
  const Recipe recipe = findRecipe(database, task.id).value_or(Recipe{});
  for (const std::string& entry : recipe.env) fact("env", withoutSecret(entry));
  fact("every", task.every);
  fact("time zone", recipe.timeZone);
  fact("missed runs", task.missedRuns > 0 ? numberText(task.missedRuns) : "");
  if (const auto last = task.every ? runBefore(database, task) : std::nullopt)
    fact("last run", outcomeLine(*last));
  fact("owner", task.owner);
  fact("agent", task.isAgent ? "yes" : "");
  fact("persist", task.persist ? "yes" : "");
  fact("durable", task.durable ? "yes" : "");
  fact("interactive", task.interactive ? "yes" : "");
  fact("queue", task.queue);
  fact("slot", task.slot);
  fact("weight", task.weight > 1 ? std::to_string(task.weight) : "");
  fact("priority", task.priority != 0 ? std::to_string(task.priority) : "");
  fact("after", afterText(task.afterJson));
  fact("after end", afterText(task.afterEndJson));
  fact("after ready", afterText(task.afterReadyJson));
  fact("restart", task.restart);
  fact("key", task.key);
  fact("attempt", task.attempt > 1 ? std::to_string(task.attempt) : "");
  fact("created", time(task.createTime));
  fact(task.every ? "next run" : "not before", time(task.notBefore));
  fact("started", time(task.startTime));
  fact("ready", time(task.readyTime));
  fact("ended", time(task.endTime));
  fact("run time", task.startTime ? runTimeText(task) : "");
  if (task.timeoutSeconds)
    fact("timeout", durationText(Millis(std::llround(*task.timeoutSeconds * 1000))));
  if (recipe.idleTimeout) fact("idle timeout", durationText(*recipe.idleTimeout));
  if (task.memoryLimit) {
    const std::optional<std::string>& way = task.placement.memoryEnforcer;
    fact("memory limit", sizeText(*task.memoryLimit) + (way ? ", enforced by " + *way : ""));
  }
  fact("pid", numberText(task.placement.pid));
  fact("supervisor", task.supervisor.pid > 0 ? std::to_string(task.supervisor.pid) : "");
  fact("slurm job", numberText(task.placement.slurmJobId));
  fact("slurm node", task.placement.slurmNode);
  if (task.usage) {
    fact("cpu", formatted("{} user, {} system", durationText(Millis(task.usage->userCpuMs)),
                          durationText(Millis(task.usage->systemCpuMs))));
    fact("peak memory",
         sizeText(std::max(task.usage->maxRssKib * 1024, task.memoryPeak.value_or(0))));
  }
  fact("telemetry", task.telemetryJson);
  fact("notification", deliveryText(task));
  fact("on complete", recipe.onComplete);
  fact("on failure", recipe.onFailure);
  fact("delivery", task.deliveryError);
  for (const std::string& expression : recipe.alertLines) fact("alert on", expression);
  if (recipe.alertSilence) fact("alert on", "a silence of " + durationText(*recipe.alertSilence));
  if (recipe.alertRestart) fact("alert on", "a failed attempt");
  fact("on alert", recipe.onAlert);
  if (const auto alert = task.alerts ? newestAlertOf(database, task.id) : std::nullopt) {
    const std::string& text = alert->events.first.text;
    fact("alerts", formatted("{}; the last at {}: {}", alert->key.number, timeText(alert->time),
                             text.substr(0, text.find('\n'))));
  }
  fact("output size", sizeLine(task.output));
  fact("output", task.outputPath);
  return text;
}

}  // namespace bg
