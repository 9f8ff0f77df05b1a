#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "runtime/delivery/claims.hpp"
#include "runtime/ipc/handoff.hpp"
#include "runtime/output/hold.hpp"
#include "store/model/recipe.hpp"
#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"
#include "store/tables/items.hpp"

namespace bg {

struct LaunchRequest {
  Recipe recipe;
  std::string owner;
  std::optional<Origin> origin;  ///< By default, this process's.
  bool held = false;
  std::optional<std::string> rerunOf;  ///< The task that it succeeds.
  bool onlyAsFirstRerun = false;       ///< Nothing starts if that one has a successor already.
  std::optional<int64_t> lineItems;    ///< As Task::lineItems.
  bool awaited = false;      ///< The launcher will wait for the end, so it claims the notification.
  bool streamed = false;     ///< The launcher will also pass on all of the output.
  int redirectedInput = -1;  ///< The open file or pipe that the recipe's input stands for.
  std::string storedInput;   ///< For the input "-": the file in the store that holds it.
  ItemSource items;          ///< For a batch. It is read once.

  /// For --replace: stops the running tasks that this one replaces, and returns once they have
  /// ended. `claims` are the launcher's.
  std::function<void(Database&, const TaskIds&, Claims& claims)> stopReplaced;

  /// Whether anything could keep the task from starting at once.
  [[nodiscard]] bool mayWait() const {
    return held || recipe.queue || !recipe.needs.empty() || recipe.delay > 0ms || recipe.at;
  }
};

struct Launch {
  enum class Instead { KeyHolder, Successor };

  Claims claims;
  std::unique_ptr<Database> database;
  std::string id;
  std::optional<Instead> instead;  ///< If nothing was started: what the task `id` is.
  TaskIds replaced;
  bool endedAtOnce = false;  ///< It could not start, and its row says why.
  Handoff supervisor;        ///< Rings when the output grows. Not open if nothing was started.
  std::optional<OutputHold> hold;  ///< From the first byte on, for a task that is streamed.
};

/// Records and starts a task. On return its row is on disk, and its command has started, has failed
/// to, or is waiting its turn. If this throws, the command has not run and never will.
/// The supervisor is a child of this process, which must be ignoring SIGPIPE.
Launch launchTask(const Home& home, LaunchRequest request);

/// The same for one of a series, which goes on with the claims and the connection of the last.
Launch launchTask(const Home& home, LaunchRequest request, Claims claims,
                  std::unique_ptr<Database> database);

}  // namespace bg
