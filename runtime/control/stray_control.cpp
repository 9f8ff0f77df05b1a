#include "runtime/control/stray_control.hpp"

#include <unistd.h>

#include <set>

#include "runtime/ipc/lifeline.hpp"
#include "runtime/process/sigkill.hpp"
#include "runtime/recovery/strays.hpp"
#include "runtime/wait/events.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/tables/task_names.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

TaskIds livingByFiles(const Home& home) {
  std::set<std::string> ids;
  for (std::string& id : supervisedIds(home)) ids.insert(std::move(id));
  for (std::string& name : listDirectory(home.durables())) {
    if (isTaskId(name)) ids.insert(std::move(name));
  }
  return {ids.begin(), ids.end()};
}

}  // namespace

TaskIds livingIds(const Home& home) {
  try {
    Database database(home);
    for (const std::string& id : runningTaskIds(database)) {
      const auto task = isSupervised(home, id) ? std::nullopt : findTask(database, id);
      if (task) mendLifeline(home, *task);
    }
  } catch (const Error&) {
    // The files are all that there is to go by.
  }
  return livingByFiles(home);
}

TaskIds takeStrays(const Home& home, std::vector<std::string>& texts) {
  const auto startOf = [](const std::string& text) { return lowerCase(trimmed(text)); };
  std::vector<std::string> unknown = texts;
  try {
    Database database(home);
    std::erase_if(unknown, [&](const std::string& text) {
      const TaskIds ids = idsWithPrefix(database, startOf(text), 1);
      return (!ids.empty() && findTask(database, ids.front())) ||
             nearestTasksNamed(database, {.name = startOf(text), .letterCase = LetterCase::Any});
    });
  } catch (const StoreError&) {
    // Then every task is a stray.
  }
  const TaskIds living = unknown.empty() ? TaskIds{} : livingByFiles(home);
  TaskIds strays;
  for (const std::string& text : unknown) {
    const std::string start = startOf(text);
    const auto matches = [&](const std::string& id) { return id.starts_with(start); };
    if (start.empty() || std::ranges::count_if(living, matches) != 1) continue;
    strays.push_back(*std::ranges::find_if(living, matches));
    std::erase(texts, text);
  }
  return strays;
}

void stopStrays(const Home& home, const TaskIds& ids, const StopOrder& order) {
  // The task's own grace went with its row.
  const Millis grace = order.grace.value_or(Recipe{}.grace);
  Watcher watcher(home);
  for (const std::string& id : ids) {
    unlink(home.surroundings(id).c_str());
    watcher.watchTask(id);
    sendRequest(home, id, {.kind = Request::Kind::Stop, .graceMs = grace.count()});
  }
  const Instant deadline = now() + grace + kKillPatience + kToolPatience;
  for (std::set<std::string> left(ids.begin(), ids.end()); !left.empty();) {
    const Watcher::Events events = watcher.wait(deadline);
    for (const std::string& id : events.released) left.erase(id);
    if (events.timedOut && !left.empty()) {
      throw Error(formatted("Task {} was told to stop, but has not ended. See {}", *left.begin(),
                            home.log()));
    }
  }
}

}  // namespace bg
