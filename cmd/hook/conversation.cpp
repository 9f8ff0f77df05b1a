#include "cmd/hook/conversation.hpp"

#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/error.hpp"

namespace bg {
namespace {

/// An owner may be any text, so its files are named by its hash.
std::string pathFor(const Home& home, std::string_view kind, const std::string& owner) {
  return formatted("{}/{}-{:016x}", home.locks(), kind, std::hash<std::string>{}(owner));
}

}  // namespace

Conversation::Conversation(Home home, std::string owner)
    : home_(std::move(home)),
      owner_(std::move(owner)),
      bellPath_(pathFor(home_, "bell", owner_)),
      tallyPath_(pathFor(home_, "continuations", owner_)) {}

bool Conversation::hasBell() const {
  return access(bellPath_.c_str(), F_OK) == 0;
}

bool Conversation::takeBell() {
  usePrivateUmask();
  home_.create();
  bell_ = openFile(bellPath_, O_RDONLY | O_CREAT);
  if (flock(bell_.get(), LOCK_EX | LOCK_NB) == 0) return true;
  if (errno != EWOULDBLOCK) throw SystemError("lock", bellPath_);
  return false;
}

bool Conversation::keepsBell() const {
  struct stat facts {};
  return fstat(bell_.get(), &facts) == 0 && facts.st_nlink > 0;
}

size_t Conversation::continuations() const {
  return tryReadFile(tallyPath_).value_or("").size();
}

void Conversation::countContinuation() const {
  usePrivateUmask();
  writeAll(openFile(tallyPath_, O_WRONLY | O_CREAT | O_APPEND).get(), "|", tallyPath_);
}

void Conversation::resetContinuations() const {
  unlink(tallyPath_.c_str());
}

void Conversation::end() const {
  resetContinuations();
  // Watchers hear of a file that is closed after writing, not of one that is removed.
  const Fd closedAfterwards = tryOpen(bellPath_, O_WRONLY);
  unlink(bellPath_.c_str());
}

}  // namespace bg
