#include "cmd/hook/conversation.hpp"

#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/base/error.hpp"
#include "store/base/fields.hpp"

namespace bg {
namespace {

/// A name may be any text, so its files are named by its hash.
std::string pathFor(const Home& home, std::string_view kind, const std::string& name) {
  return formatted("{}/{}-{:016x}", home.locks(), kind, std::hash<std::string>{}(name));
}

struct Bell {
  std::string conversation;
  int hostPid = 0;
  int64_t hostStartTicks = 0;

  static void fields(auto& self, auto& field) {
    field("conversation", self.conversation);
    field("host", self.hostPid);
    field("ticks", self.hostStartTicks);
  }
};

Bell readBell(const std::string& path) {
  return decodeFields<Bell>(tryReadFile(path).value_or(""));
}

}  // namespace

Conversation::Conversation(Home home, std::string owner, std::string id)
    : home_(std::move(home)),
      owner_(std::move(owner)),
      id_(std::move(id)),
      bellPath_(pathFor(home_, "bell", owner_)),
      tallyPath_(pathFor(home_, "continuations", id_)) {}

bool Conversation::hasBell() const {
  const Bell bell = readBell(bellPath_);
  const std::optional<Process> host = findProcess(bell.hostPid);
  return host && !host->exited && host->startTicks == bell.hostStartTicks;
}

bool Conversation::takeBell(const Process& host) {
  usePrivateUmask();
  home_.create();
  bell_ = openFile(bellPath_, O_RDONLY | O_CREAT);
  if (flock(bell_.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno == EWOULDBLOCK) return false;
    throw SystemError("lock", bellPath_);
  }
  writeAll(openFile(bellPath_, O_WRONLY | O_TRUNC).get(),
           encodeFields(Bell{id_, host.pid, host.startTicks}), bellPath_);
  return true;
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
  // An owner that is the conversation can have no other's bell, even one that is still blank.
  if (owner_ != id_ && readBell(bellPath_).conversation != id_) return;
  // Watchers hear of a file that is closed after writing, not of one that is removed.
  const Fd closedAfterwards = tryOpen(bellPath_, O_WRONLY);
  unlink(bellPath_.c_str());
}

}  // namespace bg
