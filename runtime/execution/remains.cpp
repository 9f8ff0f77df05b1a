#include "runtime/execution/remains.hpp"

#include <unistd.h>

#include <map>
#include <set>

#include "runtime/process/identity.hpp"
#include "runtime/process/process.hpp"
#include "runtime/process/sigkill.hpp"
#include "runtime/process/tree.hpp"
#include "store/base/format.hpp"
#include "store/base/strings.hpp"

namespace bg {
namespace {

/// A process can fork and exit between being listed and being looked at, so the listing is repeated
/// until it has nothing new. A busy machine always has something new, hence the limit.
void forEachProcess(const std::function<void(const Process&)>& visit) {
  constexpr int kMostListings = 5;
  std::set<int64_t> seen;
  for (int listing = 0; listing < kMostListings; ++listing) {
    const size_t seenBefore = seen.size();
    for (const std::string& name : listDirectory("/proc")) {
      const std::optional<int64_t> pid = toInteger(name);
      if (!pid || !seen.insert(*pid).second) continue;
      const std::optional<Process> process = findProcess(static_cast<int>(*pid));
      if (process && !process->exited) visit(*process);
    }
    if (seen.size() == seenBefore) return;
  }
}

class RemainsFinder {
 public:
  explicit RemainsFinder(const std::vector<Task>& lost) : lost_(lost) {
    for (size_t index = 0; index < lost.size(); ++index) {
      const Task& task = lost[index];
      if (task.attempt == 0 || task.supervisor.bootId != ownPidScope().bootId) continue;
      marks_[task.id] = index;
      if (task.supervisor.sessionMark) sessions_[*task.supervisor.sessionMark] = index;
      if (task.placement.outputPipe)
        marks_[formatted("pipe:[{}]", *task.placement.outputPipe)] = index;
    }
  }

  /// The live processes of each task, by pid.
  [[nodiscard]] std::vector<std::map<int, Process>> find() const {
    std::vector<std::map<int, Process>> found(lost_.size());
    if (marks_.empty()) return found;
    std::multimap<int, Process> bySession;
    forEachProcess([&](const Process& process) {
      bySession.emplace(process.session, process);
      if (const std::optional<size_t> index = ownerOf(process))
        found[*index][process.pid] = process;
    });
    for (size_t index = 0; index < lost_.size(); ++index) {
      addRelatives(found[index], lost_[index], bySession);
    }
    return found;
  }

 private:
  [[nodiscard]] std::optional<size_t> ownerOf(const Process& process) const {
    if (process.name == kSupervisorName) return std::nullopt;
    const auto session = sessions_.find(sessionMarkOf(process.pid).value_or(-1));
    if (session != sessions_.end()) return session->second;
    auto mark = marks_.find(taskMarkOf(process.pid).id);
    for (const int output : {STDOUT_FILENO, STDERR_FILENO}) {
      if (mark != marks_.end()) break;
      mark =
          marks_.find(tryReadLink(formatted("/proc/{}/fd/{}", process.pid, output)).value_or(""));
    }
    if (mark == marks_.end() || process.startTicks < lost_[mark->second].supervisor.startTicks) {
      return std::nullopt;
    }
    return mark->second;
  }

  static void addRelatives(std::map<int, Process>& found, const Task& task,
                           const std::multimap<int, Process>& bySession) {
    // For kernels without session marks. The session's id may have been reused, but a known member
    // proves that it is ours.
    const bool sessionIsKnown = task.supervisor.pidNamespace == ownPidScope().pidNamespace &&
                                std::any_of(found.begin(), found.end(), [&](const auto& entry) {
                                  return entry.second.session == task.supervisor.pid;
                                });
    if (sessionIsKnown) {
      const auto [first, last] = bySession.equal_range(task.supervisor.pid);
      for (auto member = first; member != last; ++member)
        found[member->second.pid] = member->second;
    }
    for (const auto& [pid, ancestor] : std::map(found)) {
      for (const Process& process : descendantsOf(ancestor)) {
        if (!process.exited) found[process.pid] = process;
      }
    }
    found.erase(getpid());
  }

  const std::vector<Task>& lost_;
  std::map<std::string, size_t> marks_;  ///< Task ids and pipe names, to an index into `lost_`.
  std::map<int64_t, size_t> sessions_;   ///< Session marks, likewise.
};

std::vector<Process> valuesOf(const std::map<int, Process>& processes) {
  std::vector<Process> values;
  values.reserve(processes.size());
  for (const auto& [pid, process] : processes) values.push_back(process);
  return values;
}

}  // namespace

std::vector<std::string> killLocalRemains(const std::vector<Task>& lost) {
  const RemainsFinder finder(lost);
  std::vector<std::string> survivors;
  killUntilGone([&] {
    std::vector<Process> all;
    survivors.clear();
    for (const std::map<int, Process>& ofTask : finder.find()) {
      const std::vector<Process> processes = valuesOf(ofTask);
      all.insert(all.end(), processes.begin(), processes.end());
      survivors.push_back(describeSurvivors(processes));
    }
    return all;
  });
  return survivors;
}

}  // namespace bg
