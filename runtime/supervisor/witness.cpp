#include "runtime/supervisor/witness.hpp"

#include <unistd.h>

#include <cerrno>

#include "runtime/ipc/lifeline.hpp"

namespace bg {
namespace {

/// Not by inotify, of which a user has far fewer instances than tasks can wait.
void signalDeletionsIn(const Fd& folder) {
  fcntl(folder.get(), F_NOTIFY, DN_DELETE | DN_MULTISHOT);
}

/// Not by path, since a new store may have been made in the old one's place already.
bool lacks(const Fd& folder, const char* name) {
  return faccessat(folder.get(), name, F_OK, 0) != 0 && errno == ENOENT;
}

}  // namespace

void Lookout::watchOnly(const TaskIds& ids) {
  lifelines_.clear();
  released_.clear();
  for (const std::string& id : ids) {
    if (Fd line = openLifeline(home_, id)) {
      lifelines_.emplace(id, std::move(line));
    } else {
      released_.push_back(id);
    }
  }
}

void Lookout::addSources(std::vector<pollfd>& sources) const {
  for (const auto& [id, line] : lifelines_) sources.push_back({line.get(), 0, 0});
}

bool Lookout::takeEvents(std::span<const pollfd> sources) {
  const size_t before = released_.size();
  auto line = lifelines_.begin();
  for (const pollfd& source : sources) {
    if (source.revents != 0) released_.push_back(line->first);
    line = source.revents != 0 ? lifelines_.erase(line) : std::next(line);
  }
  return released_.size() > before;
}

bool Lookout::storeIsGone() {
  if (!storeFolder_) {
    storeFolder_ = tryOpen(home_.root(), O_RDONLY | O_DIRECTORY);
    if (!storeFolder_) return errno == ENOENT;
    locksFolder_ = tryOpen(home_.locks(), O_RDONLY | O_DIRECTORY);
    signalDeletionsIn(locksFolder_);
  }
  // The store's own folder only once it is being emptied: SQLite clients delete their log there.
  if (!locksFolder_ || lacks(locksFolder_, Home::kWriterLockName)) signalDeletionsIn(storeFolder_);
  return lacks(storeFolder_, Home::kDatabaseName);
}

void Lookout::ignoreStore() {
  storeFolder_.close();
  locksFolder_.close();
}

}  // namespace bg
