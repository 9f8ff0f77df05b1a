#include "cmd/views/json.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "cmd/cli/console.hpp"
#include "runtime/delivery/message.hpp"
#include "runtime/delivery/result.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

template <typename Value>
Json orNull(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json storedJson(const std::optional<std::string>& text) {
  Json value = text ? Json::parse(*text, nullptr, false) : Json();
  return value.is_discarded() ? Json() : value;
}

Json secondsOf(std::optional<double> seconds) {
  if (seconds && *seconds == std::floor(*seconds)) return static_cast<int64_t>(*seconds);
  return orNull(seconds);
}

std::string keyForComparing(std::string_view key) {
  std::string plain = lowerCase(trimmed(key));
  std::erase_if(plain, [](char letter) { return letter == '_' || letter == '-'; });
  return plain;
}

}  // namespace

std::string jsonText(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json snapshotOf(const Task& task) {
  constexpr size_t kKeys = 39;
  const Outcome outcome = task.outcome.value_or(Outcome{});
  Json snapshot = Json::object();
  // Appended directly: the keys are known to differ, and a list of a million makes the search
  // count.
  auto& members = snapshot.get_ref<Json::object_t&>();
  members.reserve(kKeys);
  const auto put = [&members](const char* key, Json value) {
    members.emplace_back(key, std::move(value));
  };
  put("id", task.id);
  put("name", task.name);
  put("description", orNull(task.description));
  put("command", task.command);
  put("argv", storedJson(task.argvJson));
  put("cwd", task.cwd);
  put("owner", task.owner);
  put("status", nameOf(task.status()));
  put("phase", task.phase ? Json(nameOf(*task.phase)) : Json());
  put("reason", task.outcome ? Json(nameOf(outcome.reason)) : Json());
  put("error", orNull(outcome.error));
  put("exitCode", orNull(outcome.exitCode));
  put("signal", orNull(outcome.signal));
  put("pid", orNull(task.placement.pid));
  put("supervisorPid", task.supervisor.pid > 0 ? Json(task.supervisor.pid) : Json());
  put("createTime", task.createTime);
  put("startTime", orNull(task.startTime));
  put("endTime", orNull(task.endTime));
  put("outputPath", task.outputPath);
  put("bytesWritten", task.output.written);
  put("bytesDropped", task.output.dropped());
  put("timeoutSeconds", secondsOf(task.timeoutSeconds));
  put("isAgent", task.isAgent);
  put("notifyOnCompletion", task.notify);
  put("triggerOnCompletion", task.trigger);
  put("notified", task.notified);
  put("deliveryError", orNull(task.deliveryError));
  put("telemetry", storedJson(task.telemetryJson));
  put("userCpuMs", task.usage ? Json(task.usage->userCpuMs) : Json());
  put("systemCpuMs", task.usage ? Json(task.usage->systemCpuMs) : Json());
  put("maxRssKib", task.usage ? Json(task.usage->maxRssKib) : Json());
  put("persist", task.persist);
  put("queue", orNull(task.queue));
  put("key", orNull(task.key));
  put("after", storedJson(task.afterJson));
  put("attempt", task.attempt);
  put("priority", task.priority);
  put("slurmJobId", orNull(task.placement.slurmJobId));
  put("slurmNode", orNull(task.placement.slurmNode));
  return snapshot;
}

std::string taskJsonText(const Task& task) {
  return jsonText({{"task", snapshotOf(task)}});
}

std::string snapshotField(const Task& task, std::string_view key) {
  const Json snapshot = snapshotOf(task);
  const std::string wanted = keyForComparing(key);
  std::vector<std::string> keys;
  for (const auto& [name, value] : snapshot.get_ref<const Json::object_t&>()) {
    if (keyForComparing(name) == wanted) {
      if (value.is_null()) return {};
      return value.is_string() ? value.get<std::string>() : jsonText(value);
    }
    keys.push_back(name);
  }
  throw UsageError(
      formatted("'{}' is not a field. Use one of: {}", visible(key), joined(keys, " ")));
}

std::string notificationJsonText(const Task& task) {
  return jsonText({{"type", "background-task-notification"},
                   {"content", notificationXml(task)},
                   {"trigger", task.trigger},
                   {"task", snapshotOf(task)}});
}

Json resultJson(const Home& home, const Task& task, const std::string& result, bool firstRetrieval,
                int64_t inlineLimit) {
  const bool fits = std::ssize(result) <= inlineLimit;
  Json json{{"task", snapshotOf(task)},
            {"result", fits ? Json(result) : Json()},
            {"firstRetrieval", firstRetrieval}};
  if (!fits) json["path"] = saveResultCopy(home, task.id, result);
  return json;
}

std::string resultJsonText(const Home& home, const Task& task, const std::string& result,
                           bool firstRetrieval, int64_t inlineLimit) {
  return jsonText(resultJson(home, task, result, firstRetrieval, inlineLimit));
}

Json logsJson(const Home& home, const Task& task, ExcerptRequest request) {
  if (!request.maxBytes) request.maxBytes = kDefaultJsonLogBytes;
  const OutputFile output = OutputFile::require(home, task.id);
  Excerpt excerpt = selectExcerpt(output, request);
  keepCharactersWhole(output, excerpt, task.running());
  return {{"task", snapshotOf(task)},
          {"path", task.outputPath},
          {"text", output.read(excerpt.from, excerpt.to)},
          {"bytesRead", excerpt.to - excerpt.from},
          {"truncated", excerpt.cut || excerpt.missing > 0},
          {"tail", excerpt.fromEnd},
          {"nextOffset", excerpt.to}};
}

std::string logsJsonText(const Home& home, const Task& task, const ExcerptRequest& request) {
  return jsonText(logsJson(home, task, request));
}

void TaskListPrinter::add(const Task& task) {
  print(std::exchange(started_, true) ? "," : "{\"tasks\":[");
  print(jsonText(snapshotOf(task)));
}

void TaskListPrinter::finish() const {
  print(started_ ? "]}\n" : "{\"tasks\":[]}\n");
}

}  // namespace bg
