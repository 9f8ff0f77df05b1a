#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "runtime/delivery/inbox.hpp"
#include "runtime/output/excerpt.hpp"
#include "store/model/item.hpp"
#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"
#include "store/tables/task_columns.hpp"

// Tasks as JSON. The functions that return text spare their callers the JSON library's header.

namespace bg {

using Json = nlohmann::ordered_json;

/// As exactJsonText(), which a snapshot needs for the numbers of its telemetry.
std::string jsonText(const Json& value);

Json snapshotOf(const Task& task);

/// {"task": snapshot}
std::string taskJsonText(const Task& task);

/// The column of a snapshot's key, which may be spelled as in SQL. Throws UsageError if there is
/// none.
const TaskColumn& columnOfKey(std::string_view key);

/// The snapshot's value, bare: a string without quotes, and nothing for null.
std::string fieldText(const TaskColumn& column, const Task& task);

/// The same, but with the bytes that were given where JSON has U+FFFD.
std::string fieldBytes(Database& database, const TaskColumn& column, const Task& task);

/// {type, content, trigger, task}, and the key outputTail if that is given.
std::string noticeJsonText(const Notice& notice, const std::optional<std::string>& outputTail = {});

/// {task, result, firstRetrieval}. A result above `inlineLimit` bytes is null, and is in the file
/// that the further key `path` names. That of an item has the further key `item`.
Json resultJson(const Home& home, const Task& task, const std::optional<Item>& item,
                const std::string& result, bool firstRetrieval, int64_t inlineLimit);
std::string resultJsonText(const Home& home, const Task& task, const std::optional<Item>& item,
                           const std::string& result, bool firstRetrieval, int64_t inlineLimit);

inline constexpr int64_t kDefaultJsonLogBytes = int64_t{50} * 1024;

/// Reads part of a task's output: {task, path, text, bytesRead, truncated, missingBytes, tail,
/// nextOffset}.
Json logsJson(const OutputFile& output, const Task& task, ExcerptRequest request);
Json excerptJson(const Task& task, const Excerpt& excerpt, const std::string& text);

/// {task, text}
std::string screenJsonText(const Task& task, const std::string& text);

/// {n, value, status, exitCode, error, startTime, endTime, attempt, slot, params, telemetry,
/// maxRssKib}, and taskId if it `namesBatch`.
std::string itemJsonText(const Item& item, bool namesBatch);

/// Prints {"tasks": [...]} one task at a time.
class TaskListPrinter {
 public:
  void add(const Task& task);
  void finish() const;

 private:
  bool started_ = false;
};

}  // namespace bg
