#include "runtime/tasks/lookup.hpp"

#include <set>

#include "runtime/ipc/lifeline.hpp"
#include "runtime/tasks/lost_tasks.hpp"
#include "runtime/tasks/owner.hpp"
#include "runtime/tasks/strays.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

constexpr int kMostIdsListed = 20;

Error unknownId(std::string_view text) {
  return Error{unknownIdText(visible(text))};
}

}  // namespace

std::string resolveId(Database& database, std::string_view text, const std::string& owner) {
  const std::string_view given = trimmed(text);
  const std::string prefix = lowerCase(given);
  if (prefix.empty()) throw UsageError("Task ID is required");
  if (prefix == "last") {
    if (auto id = newestTaskId(database, owner, enclosingTaskId())) return *id;
    throw unknownId(given);
  }
  TaskIds ids = idsWithPrefix(database, prefix, kMostIdsListed);
  if (ids.empty()) {
    for (const std::string& stray : strayIds(database)) {
      if (stray.starts_with(prefix)) throw Error(strayText(database.home(), stray));
    }
    throw unknownId(given);
  }
  if (ids.size() > 1) {
    throw Error(formatted("Ambiguous task ID prefix: {}\n  {}", given, joined(ids, "\n  ")));
  }
  return ids.front();
}

TaskIds resolveIds(Database& database, const std::vector<std::string>& texts,
                   const std::string& owner) {
  TaskIds ids;
  std::set<std::string> seen;
  for (const std::string& text : texts) {
    std::string id = resolveId(database, text, owner);
    if (seen.insert(id).second) ids.push_back(std::move(id));
  }
  return ids;
}

Task lookUp(Database& database, const std::string& id) {
  std::optional<Task> task = findTask(database, id);
  if (task && task->running() && !isSupervised(database.home(), id)) {
    Losses losses = settleLosses(database, {id});
    task = losses.tasks.empty() ? findTask(database, id) : std::move(losses.tasks.front());
  }
  if (!task) throw unknownId(id);
  measureOutput(database.home(), *task);
  return std::move(*task);
}

}  // namespace bg
