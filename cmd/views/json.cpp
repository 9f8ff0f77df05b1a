#include "cmd/views/json.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "cmd/cli/console.hpp"
#include "runtime/delivery/alert_message.hpp"
#include "runtime/delivery/exact_json.hpp"
#include "runtime/delivery/message.hpp"
#include "runtime/delivery/result.hpp"
#include "runtime/output/excerpt_text.hpp"
#include "store/base/error.hpp"
#include "store/base/spelling.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

Json jsonOf(const TaskColumn& column, const Task& task) {
  const Cell cell = column.get(task);
  if (const auto* text = std::get_if<std::string_view>(&cell)) {
    if (!column.has(TaskColumn::HoldsJson)) return *text;
    return parseExactJson<Json>(*text);
  }
  if (const auto* real = std::get_if<double>(&cell)) {
    return *real == std::floor(*real) ? Json(static_cast<int64_t>(*real)) : Json(*real);
  }
  if (const auto* integer = std::get_if<int64_t>(&cell)) return *integer;
  if (const auto* flag = std::get_if<bool>(&cell)) return *flag;
  return {};
}

/// "exit_code" is "exitCode".
std::string keyOf(const TaskColumn& column) {
  std::string key;
  bool startsWord = false;
  for (const char letter : column.name) {
    if (letter != '_') key += startsWord ? static_cast<char>(letter - 'a' + 'A') : letter;
    startsWord = letter == '_';
  }
  return key;
}

std::string keyForComparing(std::string_view key) {
  std::string plain = lowerCase(trimmed(key));
  std::erase_if(plain, [](char letter) { return letter == '_' || letter == '-'; });
  return plain;
}

Json itemJson(const Item& item, bool namesBatch) {
  const auto orNull = [](const auto& value) { return value ? Json(*value) : Json(); };
  const auto parsed = [](const auto& text) { return text ? parseExactJson<Json>(*text) : Json(); };
  Json json{{"n", item.number},
            {"value", item.value},
            {"status", item.statusName()},
            {"exitCode", orNull(item.exitCode)},
            {"error", orNull(item.error)},
            {"startTime", orNull(item.startTime)},
            {"endTime", orNull(item.endTime)},
            {"attempt", item.attempt},
            {"slot", orNull(item.slot)},
            {"params", parsed(item.paramsJson)},
            {"telemetry", parsed(item.telemetryJson)},
            {"maxRssKib", orNull(item.maxRssKib)}};
  if (namesBatch) json["taskId"] = item.batch;
  return json;
}

}  // namespace

std::string jsonText(const Json& value) {
  return exactJsonText(value);
}

Json snapshotOf(const Task& task) {
  Json snapshot = Json::object();
  // Appended directly: the keys are known to differ, and a list of a million makes the search
  // count.
  auto& members = snapshot.get_ref<Json::object_t&>();
  members.reserve(taskColumns().size());
  for (const TaskColumn& column : taskColumns()) {
    if (column.has(TaskColumn::Public)) members.emplace_back(keyOf(column), jsonOf(column, task));
  }
  return snapshot;
}

std::string taskJsonText(const Task& task) {
  return jsonText({{"task", snapshotOf(task)}});
}

const TaskColumn& columnOfKey(std::string_view key) {
  const std::string wanted = keyForComparing(key);
  std::vector<std::string> keys;
  for (const TaskColumn& column : taskColumns()) {
    if (!column.has(TaskColumn::Public)) continue;
    if (keyForComparing(column.name) == wanted) return column;
    keys.push_back(keyOf(column));
  }
  throw UsageError(formatted("'{}' is not a field. Use one of: {}{}", visible(key),
                             joined(keys, " "), didYouMean(key, keys)));
}

std::string fieldText(const TaskColumn& column, const Task& task) {
  const Json value = jsonOf(column, task);
  if (value.is_null()) return {};
  return value.is_string() ? value.get<std::string>() : jsonText(value);
}

std::string fieldBytes(Database& database, const TaskColumn& column, const Task& task) {
  std::string text = fieldText(column, task);
  if (text.find("\xEF\xBF\xBD") == std::string::npos) return text;
  const Recipe recipe = findRecipe(database, task.id).value_or(Recipe{});
  const std::map<std::string_view, std::optional<std::string>> originals{
      {"cwd", recipe.cwd},   {"name", recipe.name},           {"description", recipe.description},
      {"owner", task.owner}, {"queue", task.queue},           {"key", task.key},
      {"slot", task.slot},   {"output_path", task.outputPath}};
  const auto found = originals.find(column.name);
  const std::string original = found == originals.end() ? "" : found->second.value_or("");
  return validUtf8(original) == text ? original : text;
}

std::string noticeJsonText(const Notice& notice, const std::optional<std::string>& outputTail) {
  const auto& [task, alert] = notice;
  Json notification{{"type", alert ? "background-task-alert" : "background-task-notification"},
                    {"content", alert ? alertXml(task, *alert) : notificationXml(task)},
                    {"trigger", notice.wakes()},
                    {"task", snapshotOf(task)},
                    {"key", notice.key()}};
  if (alert) {
    notification["alert"] = {{"kind", alert->events.first.kind},
                             {"text", alert->events.text()},
                             {"count", alert->events.count},
                             {"time", alert->time}};
  }
  if (outputTail) notification["outputTail"] = outputTail->empty() ? Json() : Json(*outputTail);
  return jsonText(notification);
}

Json resultJson(const Home& home, const Task& task, const std::optional<Item>& item,
                const std::string& result, bool firstRetrieval, int64_t inlineLimit) {
  const bool fits = std::ssize(result) <= inlineLimit;
  Json json{{"task", snapshotOf(task)},
            {"result", fits ? Json(result) : Json()},
            {"firstRetrieval", firstRetrieval}};
  if (item) json["item"] = itemJson(*item, true);
  if (!fits) {
    json["path"] = item ? saveResultCopy(home, item->batch, item->number, result)
                        : saveResultCopy(home, task.id, std::nullopt, result);
  }
  return json;
}

std::string resultJsonText(const Home& home, const Task& task, const std::optional<Item>& item,
                           const std::string& result, bool firstRetrieval, int64_t inlineLimit) {
  return jsonText(resultJson(home, task, item, result, firstRetrieval, inlineLimit));
}

Json logsJson(const OutputFile& output, const Task& task, ExcerptRequest request) {
  if (!request.maxBytes) request.maxBytes = kDefaultJsonLogBytes;
  const auto [excerpt, text] = readExcerpt(output, request, task.running());
  return excerptJson(task, excerpt, text);
}

Json excerptJson(const Task& task, const Excerpt& excerpt, const std::string& text) {
  const int64_t missing = excerpt.missing + unsavedIn(excerpt, task);
  return {{"task", snapshotOf(task)},
          {"path", task.outputPath},
          {"text", text},
          {"bytesRead", excerpt.to - excerpt.from},
          {"truncated", excerpt.cut || missing > 0},
          {"missingBytes", missing},
          {"tail", excerpt.fromEnd},
          {"nextOffset", excerpt.to}};
}

std::string screenJsonText(const Task& task, const std::string& text) {
  return jsonText({{"task", snapshotOf(task)}, {"text", text}});
}

std::string itemJsonText(const Item& item, bool namesBatch) {
  return jsonText(itemJson(item, namesBatch));
}

void TaskListPrinter::add(const Task& task) {
  print(std::exchange(started_, true) ? "," : "{\"tasks\":[");
  print(jsonText(snapshotOf(task)));
}

void TaskListPrinter::finish() const {
  print(started_ ? "]}\n" : "{\"tasks\":[]}\n");
}

}  // namespace bg
