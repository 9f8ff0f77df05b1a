#include "runtime/supervisor/witness.hpp"

#include <poll.h>
#include <unistd.h>

#include "runtime/output/warning_log.hpp"
#include "runtime/recovery/lost_tasks.hpp"
#include "store/base/error.hpp"

namespace bg {

void Witness::watchOnly(const TaskIds& ids) {
  lifelines_.keepOnly(ids);
  try {
    for (const std::string& id : ids) lifelines_.add(id);
  } catch (const Error& error) {
    // The rest are watched as these end, and any tool that meets their loss passes it on.
    if (!std::exchange(limitLogged_, true)) logWarning(home_, id_, error.what());
  }
}

void Witness::settleAside(const TaskIds& ids) {
  if (settling()) return;
  const Home home(home_.root());  // Found while the descriptor that follows it is open.
  settler_ = fork();
  if (settler_ > 0) return;
  const bool isChild = settler_ == 0;
  // Above all the lifeline, which must end with the supervisor.
  if (isChild) closefrom(STDERR_FILENO + 1);
  try {
    Database database(home, Database::Access::Supervisor);
    recordLosses(database, ids);
  } catch (const std::exception& error) {
    logWarning(home, id_, error.what());
    poll(nullptr, 0, pollTimeout(now() + 1s));  // The next try follows at once.
  }
  if (isChild) _exit(0);
}

bool Witness::reaped(int pid) {
  if (pid != settler_) return false;
  settler_ = -1;
  return true;
}

void Witness::addSources(std::vector<pollfd>& sources) const {
  sources.push_back({inotify_.descriptor(), POLLIN, 0});
  lifelines_.addSources(sources);
}

bool Witness::takeEvents(std::span<const pollfd> sources) {
  const size_t before = released().size();
  lifelines_.takeEvents(sources.subspan(1));
  if (sources.front().revents != 0) {
    inotify_.read([this](const Inotify::Notice& notice) { lifelines_.takeNotice(notice); });
  }
  return released().size() > before;
}

}  // namespace bg
