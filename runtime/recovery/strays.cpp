#include "runtime/recovery/strays.hpp"

#include <algorithm>

#include "runtime/ipc/lifeline.hpp"
#include "store/base/format.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {

TaskIds supervisedIds(const Home& home) {
  TaskIds ids = listDirectory(home.lifelines());
  std::erase_if(ids,
                [&](const std::string& id) { return !isTaskId(id) || !isSupervised(home, id); });
  std::ranges::sort(ids);
  return ids;
}

TaskIds strayIds(Database& database) {
  const Home& home = database.home();
  TaskIds ids = listDirectory(home.lifelines());
  TaskIds running = runningTaskIds(database);
  std::ranges::sort(running);
  std::erase_if(ids, [&](const std::string& id) {
    if (!isTaskId(id) || std::ranges::binary_search(running, id) || !wasRecorded(home, id))
      return true;
    // Its launch, which may have made the store, can have ended since the first look.
    database.reconnectIfReplaced();
    return taskExists(database, id) || !isSupervised(home, id);
  });
  std::ranges::sort(ids);
  return ids;
}

std::string strayText(const Home& home, std::string_view id) {
  return formatted(
      "Task {0} is alive, but the database has lost it. Its output is in {1}, and bg-kill {0} "
      "stops "
      "it",
      id, home.output(id));
}

}  // namespace bg
