#pragma once

#include <functional>
#include <optional>
#include <string>

#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"
#include "store/tables/results.hpp"

namespace bg {

/// What a task wrote to $BG_RESULT_FILE, or the cause for refusing it. Nothing if there is no file.
std::optional<StoredResult> readResultFile(const Home& home, std::string_view id);

/// Hands a finished task's result to `handOver`, with whether this is its first retrieval. If that
/// throws, the retrieval does not count. Throws, naming the cause, if there is no result.
void retrieveResult(Database& database, const Task& task,
                    const std::function<void(const std::string& content, bool first)>& handOver);

/// Writes a result to a file that lasts until its task is cleaned away, for a reader who cannot
/// take it whole. Returns resultCopyPath().
std::string saveResultCopy(const Home& home, std::string_view id, std::string_view content);
std::string resultCopyPath(const Home& home, std::string_view id);

}  // namespace bg
