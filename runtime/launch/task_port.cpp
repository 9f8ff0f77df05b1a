#include "runtime/launch/task_port.hpp"

#include "runtime/launch/port_lease.hpp"
#include "store/base/error.hpp"
#include "store/base/text.hpp"
#include "store/tables/task_queries.hpp"
#include "store/tables/task_writes.hpp"

namespace bg {
namespace {

std::string placeOfPort(const Task& task) {
  if (!task.origin.directory)
    throw Error("Cannot lease a port: the directory of the launch is gone or not known");
  return task.origin.place();
}

}  // namespace

std::optional<Task> findPortHolder(Database& database, const Task& task) {
  const auto id = findPortUser(database, placeOfPort(task), task.name, task.id);
  return id ? findTask(database, *id) : std::nullopt;
}

std::string portHolderText(const Task& task, const Task& holder) {
  const std::string remedy = holder.owner == task.owner
                                 ? "Use --replace to take its place and its port"
                                 : formatted("It belongs to {}. Stop it with bg-kill {}",
                                             visible(holder.owner), holder.id);
  return formatted(
      "Cannot start a second '{}' here with --port: {} is running, and has port {}. {}, or give "
      "this one another --name",
      visible(task.name), holder.id, holder.port.value_or(0), remedy);
}

void checkPortChange(const Recipe& before, const Recipe& recipe) {
  if (!recipe.projectFile || !before.projectFile || recipe.port == before.port) return;
  throw UsageError(
      formatted("--port cannot change here, since the project's other tasks know the number. "
                "Change it in {}, and run bg-up",
                visible(*recipe.projectFile)));
}

void leasePortTo(Transaction& transaction, Task& task, const Recipe& recipe) {
  if (!recipe.port) return;
  const std::string place = placeOfPort(task);
  task.port =
      recipe.projectFile ? leasedPort(transaction.database(), place, task.name) : std::nullopt;
  if (!task.port)
    task.port = leasePorts(transaction, place, {{task.name, *recipe.port}}).at(task.name);
}

void followEditWithPort(Transaction& transaction, const Task& before, const Recipe& stored,
                        Task& task, const Recipe& recipe) {
  if (!recipe.port) return;
  task.port = before.port;
  if (task.name == before.name && recipe.port == stored.port) return;
  checkPortChange(stored, recipe);
  Database& database = transaction.database();
  if (const std::optional<Task> holder = findPortHolder(database, task)) {
    throw Error(formatted("Cannot change {}: task {} is running here as '{}', and has its port",
                          task.id, holder->id, visible(task.name)));
  }
  const std::string place = placeOfPort(task);
  const std::optional<int> ofNewName = leasedPort(database, place, task.name);
  if (task.name != before.name && before.port && (before.attempt > 0 || !ofNewName)) {
    if (ofNewName) deletePortLease(transaction, *ofNewName);
    savePortLease(transaction, {*before.port, place, task.name, stored.port.value_or(0)});
    if (recipe.port == stored.port) return;
    // Its row holds the port too, and must do so under the new name.
    rewriteTask(transaction, task, recipe);
  }
  leasePortTo(transaction, task, recipe);
}

}  // namespace bg
