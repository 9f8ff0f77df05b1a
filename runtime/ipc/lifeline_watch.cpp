#include "runtime/ipc/lifeline_watch.hpp"

#include <sys/inotify.h>
#include <sys/resource.h>

#include "runtime/ipc/lifeline.hpp"

namespace bg {
namespace {

size_t descriptorBudget() {
  constexpr rlim_t kMost = 256;  // Every wait hands them all to the kernel.
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return std::min(limit.rlim_cur / 4, kMost);
}

}  // namespace

LifelineWatch::LifelineWatch(Home home, Inotify& inotify)
    : home_(std::move(home)), inotify_(inotify), descriptorBudget_(descriptorBudget()) {}

void LifelineWatch::hold(const std::string& id) {
  beyondBudget_.erase(id);
  if (held_.contains(id)) return;
  if (Fd line = openLifeline(home_, id)) {
    held_.emplace(id, std::move(line));
  } else {
    released_.push_back(id);
  }
}

void LifelineWatch::add(const std::string& id) {
  if (held_.size() < descriptorBudget_ || held_.contains(id)) return hold(id);
  if (beyondBudget_.contains(id)) return;
  if (folderWatch_ < 0) folderWatch_ = inotify_.add(home_.lifelines(), IN_CLOSE_NOWRITE);
  if (isSupervised(home_, id)) {
    beyondBudget_.insert(id);
  } else {
    released_.push_back(id);
  }
}

bool LifelineWatch::addAll() {
  watchesAll_ = true;
  folderWatch_ = inotify_.add(home_.lifelines(), IN_CLOSE_NOWRITE);
  return folderWatch_ >= 0;
}

void LifelineWatch::keepOnly(const TaskIds& ids) {
  const std::set<std::string> kept(ids.begin(), ids.end());
  std::erase_if(held_, [&](const auto& entry) { return !kept.contains(entry.first); });
  std::erase_if(beyondBudget_, [&](const std::string& id) { return !kept.contains(id); });
  released_.clear();
  if (folderWatch_ >= 0 && beyondBudget_.empty() && !watchesAll_) {
    inotify_.remove(std::exchange(folderWatch_, -1));
  }
}

void LifelineWatch::addSources(std::vector<pollfd>& sources) const {
  for (const auto& [id, line] : held_) sources.push_back({line.get(), 0, 0});
}

void LifelineWatch::takeEvents(std::span<const pollfd> sources) {
  auto line = held_.begin();
  for (const pollfd& source : sources) {
    if (source.revents != 0) released_.push_back(line->first);
    line = source.revents != 0 ? held_.erase(line) : std::next(line);
  }
}

bool LifelineWatch::takeNotice(const Inotify::Notice& notice) {
  if ((notice.mask & IN_Q_OVERFLOW) != 0) recoverFromOverflow();
  if (folderWatch_ < 0 || notice.watch != folderWatch_) return false;
  // The notice can come before the kernel has let go of the FIFO, so the lifeline decides.
  const std::string id(notice.name);
  if (beyondBudget_.contains(id) || (watchesAll_ && isTaskId(id))) hold(id);
  return true;
}

void LifelineWatch::recoverFromOverflow() {
  std::set<std::string> suspects = beyondBudget_;
  if (watchesAll_) {
    for (std::string& name : listDirectory(home_.lifelines())) suspects.insert(std::move(name));
  }
  for (const std::string& id : suspects) {
    if (isTaskId(id) && !isSupervised(home_, id)) hold(id);
  }
}

}  // namespace bg
