#include "runtime/watch/loop_guard.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <utility>

#include "runtime/process/tree.hpp"
#include "store/base/format.hpp"

namespace bg {
namespace {

constexpr int kSuspiciousStreak = 4;
constexpr int kProvingStreak = 6;

/// How far apart two moments of an attempt may be, and still count as the same.
Millis leewayAt(Millis offset) {
  return 250ms + offset / 6;
}

}  // namespace

void LoopGuard::attemptBegan(Instant time) {
  began_ = time;
  ended_ = kNever;
  ownUntil_ = time + ownSpan_;
  restartDue_ = false;
}

LoopGuard::Files LoopGuard::withoutOwn(const Burst& burst, const std::set<std::string>& heldOpen,
                                       Verdict& verdict) {
  const bool inSpan = Instant(burst.firstSeen) <= ownUntil_;
  Files others;
  for (const bool created : {false, true}) {
    for (const std::string& path : created ? burst.created : burst.changed) {
      if (heldOpen.contains(path) && opened_.insert(path).second) verdict.ownFile = path;
      if (opened_.contains(path)) continue;
      if (inSpan && created && own_.newOnes) own_.paths.insert(path);
      if (inSpan && own_.paths.contains(path)) {
        ownUntil_ = std::max(ownUntil_, Instant(burst.lastSeen) + ownSpan_);
      } else {
        others.paths.insert(path);
        others.newOnes |= created;
      }
    }
  }
  return others;
}

void LoopGuard::extendStreak(const Files& files, Millis offset) {
  std::erase_if(suspects_.paths,
                [&](const std::string& path) { return !files.paths.contains(path); });
  suspects_.newOnes &= files.newOnes;
  const bool alike = std::chrono::abs(offset - offset_) <= leewayAt(offset_) &&
                     (!suspects_.paths.empty() || suspects_.newOnes);
  if (streak_ == 0 || !alike) {
    streak_ = 0;
    suspects_ = files;
  }
  ++streak_;
  offset_ = offset;
}

LoopGuard::Verdict LoopGuard::judge(const Burst& burst, const std::set<std::string>& heldOpen) {
  // The attempt has seen what came before it.
  if (Instant(burst.lastSeen) + 1ms <= began_) return {};
  if (Instant(burst.lastWritten) > ended_) {
    streak_ = 0;
    restartDue_ = true;
    return {.restartAfter = 0ms};
  }
  Verdict verdict;
  const Files files = withoutOwn(burst, heldOpen, verdict);
  if (files.paths.empty() || restartDue_) return verdict;
  extendStreak(files, std::max(0ms, std::chrono::floor<Millis>(Instant(burst.firstSeen) - began_)));
  if (streak_ < kProvingStreak) {
    verdict.restartAfter = streak_ < kSuspiciousStreak ? 0ms : 3 * leewayAt(offset_);
    restartDue_ = true;
    return verdict;
  }
  streak_ = 0;
  own_.newOnes |= suspects_.paths.empty();
  if (suspects_.paths.empty()) suspects_.paths.insert(burst.created.begin(), burst.created.end());
  own_.paths.insert(suspects_.paths.begin(), suspects_.paths.end());
  ownSpan_ = std::max<Millis>(ownSpan_, 2 * offset_ + 2s);
  ownUntil_ = Instant(burst.lastSeen) + ownSpan_;
  verdict.ownFile = *suspects_.paths.begin();
  // Somebody may have saved another file in the same moment.
  restartDue_ = !withoutOwn(burst, heldOpen, verdict).paths.empty();
  if (restartDue_) verdict.restartAfter = 0ms;
  return verdict;
}

std::set<std::string> filesBeingWritten(std::string_view taskId) {
  std::set<std::string> files;
  for (const Process& process : ownDescendants(taskId)) {
    const std::string folder = formatted("/proc/{}/fd/", process.pid);
    for (const std::string& number : listDirectory(folder)) {
      // The link's own mode is that in which the file was opened.
      struct stat link {};
      if (lstat((folder + number).c_str(), &link) == 0 && (link.st_mode & S_IWUSR) != 0)
        files.insert(tryReadLink(folder + number).value_or(""));
    }
  }
  return files;
}

}  // namespace bg
