#pragma once

#include <optional>
#include <string_view>

#include "store/model/home.hpp"
#include "store/model/task.hpp"
#include "store/tables/results.hpp"

// A supervisor that cannot put its task's end into the database keeps it in output/<id>.outcome,
// before it lets go of its lifeline. Whoever would find the task lost records this instead.

namespace bg {

struct KeptOutcome {
  Task ended;
  std::optional<StoredResult> result;
};

/// Writes and syncs the file. Says whether that worked.
bool keepOutcome(const Home& home, const Task& ended, const std::optional<StoredResult>& result);

/// `task` with the end that was kept for it, if one was.
std::optional<KeptOutcome> findKeptOutcome(const Home& home, Task task);

}  // namespace bg
