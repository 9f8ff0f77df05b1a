#include "runtime/supervisor/witness.hpp"

#include "runtime/output/warning_log.hpp"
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
