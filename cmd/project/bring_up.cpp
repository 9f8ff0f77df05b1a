#include "cmd/project/bring_up.hpp"

#include <algorithm>

#include "cmd/project/bring_down.hpp"
#include "cmd/project/project_lock.hpp"
#include "runtime/launch/port_lease.hpp"
#include "runtime/lookup/lookup.hpp"
#include "store/base/text.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

/// For all of the file's tasks at once, since each is told the ports of all.
PortsByName leaseAllPorts(Database& database, const ProjectFile& file, bool onTrial) {
  std::vector<PortWish> wishes;
  for (const FileTask& task : file.tasks) {
    if (task.recipe.port) wishes.push_back({task.name, *task.recipe.port});
  }
  if (wishes.empty()) return {};
  Transaction transaction(database, Transaction::Durability::Unsynced);
  PortsByName ports = leasePorts(transaction, file.origin.place(), wishes);
  if (!onTrial) transaction.commit();
  return ports;
}

void stopOutdated(BroughtUp& up, const ProjectFile& file) {
  std::vector<Task> outdated;
  for (const PlannedTask& planned : up.plan.tasks) {
    for (const std::string& id : planned.outdated)
      outdated.push_back(settleAndLoad(*up.database, id));
  }
  NeedsByName needs;
  needs.add(file);
  stopDependentsFirst(*up.database, std::move(outdated), needs, up.claims);
}

void launchPlanned(BroughtUp& up, PlannedTask& planned, const UpOrder& order,
                   const std::map<std::string, std::string>& ids) {
  const Home home = up.database->home();
  LaunchRequest request = std::move(planned.request);
  for (Need& need : request.recipe.needs) need.task = ids.at(need.task);
  request.awaited = true;
  // An empty script, or the user's $BG_ON_COMPLETE would take an agent's notification.
  if (!request.recipe.onComplete && order.forAgent) request.recipe.onComplete = "";
  const std::string owner = request.owner;
  Launch launch =
      launchTask(home, std::move(request), std::move(up.claims), std::move(up.database));
  up.claims = std::move(launch.claims);
  up.database = std::move(launch.database);
  planned.task = findTask(*up.database, launch.id);
  if (launch.instead && planned.task)
    throw Error("its key is held by " + whoseAndWhere(*planned.task, owner));
}

}  // namespace

TaskIds BroughtUp::ids() const {
  TaskIds ids;
  for (const PlannedTask& planned : plan.tasks) {
    if (planned.task && planned.action != PlannedTask::Action::Skip)
      ids.push_back(planned.task->id);
  }
  return ids;
}

BroughtUp bringUp(const Home& home, const ProjectFile& file, const UpOrder& order) {
  const std::string place = file.origin.place();
  home.create();
  const ProjectLock lock(home, place);
  BroughtUp up{Claims(home), std::make_unique<Database>(home, Database::Access::Create)};
  // With nothing to do, nothing is written.
  up.plan = makePlan(*up.database, file, order, leasedPorts(*up.database, place));
  if (up.plan.startsAny()) {
    const PortsByName ports = leaseAllPorts(*up.database, file, order.dryRun);
    if (ports != up.plan.ports) up.plan = makePlan(*up.database, file, order, ports);
  }
  if (order.dryRun) return up;

  stopOutdated(up, file);
  std::map<std::string, std::string> ids;
  for (PlannedTask& planned : up.plan.tasks) {
    try {
      if (planned.starts()) launchPlanned(up, planned, order, ids);
    } catch (const Error& error) {
      throw Error(formatted("Cannot bring up {}: {}", visible(planned.name()), error.what()));
    }
    if (planned.task) ids[planned.name()] = planned.task->id;
  }
  return up;
}

}  // namespace bg
