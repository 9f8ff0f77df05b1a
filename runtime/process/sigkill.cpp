#include "runtime/process/sigkill.hpp"

#include <poll.h>

#include <csignal>
#include <set>

#include "store/base/format.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {

void killAndWait(const std::vector<Process>& processes, Instant deadline) {
  for (const Process& process : processes) process.signal(SIGKILL);
  for (const Process& process : processes) {
    const Fd handle = process.open();
    pollfd exit{handle.get(), POLLIN, 0};
    if (handle) poll(&exit, 1, pollTimeout(deadline));
  }
}

std::vector<Process> killAll(const ProcessFinder& find) {
  // A process that is not ours to kill could go on making new ones for ever.
  constexpr int kMostRounds = 20;
  std::set<std::pair<int, int64_t>> seen;
  for (int round = 1;; ++round) {
    std::vector<Process> found = find();
    bool killedMore = false;
    for (const Process& process : found) {
      if (process.exited || !seen.emplace(process.pid, process.startTicks).second) continue;
      killedMore |= process.signal(SIGKILL);
    }
    if (!killedMore || round == kMostRounds) return found;
  }
}

void killUntilGone(const ProcessFinder& find) {
  // A dying process sheds what `find` knows it by before it is gone, so all that were ever found
  // are waited for, and not only those found last.
  std::vector<Process> signalled;
  killAll([&] {
    std::vector<Process> found = find();
    signalled.insert(signalled.end(), found.begin(), found.end());
    return found;
  });
  for (const Instant deadline = now() + kKillPatience; !signalled.empty() && now() < deadline;
       signalled = find()) {
    killAndWait(signalled, deadline);
  }
}

std::string describeSurvivors(const std::vector<Process>& processes) {
  constexpr size_t kMostNamed = 10;
  std::vector<std::string> names;
  for (const Process& process : processes) {
    if (!process.exited) names.push_back(formatted("{} ({})", process.pid, visible(process.name)));
  }
  if (names.empty()) return {};
  const char* noun = names.size() == 1 ? "process" : "processes";
  if (names.size() > kMostNamed) {
    names[kMostNamed] = formatted("and {} more", names.size() - kMostNamed);
    names.resize(kMostNamed + 1);
  }
  return formatted("{} {} {}", noun, joined(names, ", "), kSurvivorsEnding);
}

}  // namespace bg
