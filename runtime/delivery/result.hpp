#pragma once

#include <functional>
#include <optional>
#include <string>

#include "store/model/item.hpp"
#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"
#include "store/tables/results.hpp"

namespace bg {

/// What a task wrote to $BG_RESULT_FILE, or the cause for refusing it. Nothing if there is no file.
std::optional<StoredResult> readResultFile(const std::string& path);

using ResultTaker = std::function<void(const std::string& content, bool first)>;

/// Hands a finished task's result to `handOver`, with whether this is its first retrieval. If that
/// throws, the retrieval does not count. Throws, naming the cause, if there is no result.
void retrieveResult(Database& database, const Task& task, const ResultTaker& handOver);

/// The same for an item that has ended, or never will. Its batch may still be running.
void retrieveResult(Database& database, const Item& item, const ResultTaker& handOver);

/// Writes the result of a task, or of its `item`, to a file that lasts until the task is cleaned
/// away, for a reader who cannot take it whole. Returns its path.
std::string saveResultCopy(const Home& home, std::string_view id, std::optional<int64_t> item,
                           std::string_view content);
void removeResultCopies(const Home& home, std::string_view id);

}  // namespace bg
