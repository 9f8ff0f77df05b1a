#include "cmd/agents/hook/conversation.hpp"

#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/base/clock.hpp"
#include "store/base/error.hpp"
#include "store/base/fields.hpp"

namespace bg {
namespace {

/// A name may be any text of any length. It is spelled as in a URL, and what one file's name cannot
/// hold goes into further folders, so that no two names share a path.
std::string pathFor(const Home& home, std::string_view kind, std::string_view name) {
  constexpr size_t kBytesPerFolder = 80;
  std::string path = home.conversations() + '/';
  for (size_t index = 0; index < name.size(); ++index) {
    const auto byte = static_cast<unsigned char>(name[index]);
    if (index > 0 && index % kBytesPerFolder == 0) path += '/';
    path += std::isalnum(byte) != 0 || byte == '-' ? std::string(1, name[index])
                                                   : formatted("%{:02X}", byte);
  }
  return formatted("{}.{}", path, kind);
}

struct Bell {
  std::string conversation;
  int hostPid = 0;
  int64_t hostStartTicks = 0;

  [[nodiscard]] bool hostLives() const {
    const std::optional<Process> host = findProcess(hostPid);
    return host && !host->exited && host->startTicks == hostStartTicks;
  }

  static void fields(auto& self, auto& field) {
    field("conversation", self.conversation);
    field("host", self.hostPid);
    field("ticks", self.hostStartTicks);
  }
};

Bell readBell(const std::string& path) {
  return decodeFields<Bell>(tryReadFile(path).value_or(""));
}

void sweepFolder(const std::string& folder) {
  constexpr int64_t kMonth = int64_t{30} * 86400;
  constexpr int64_t kTimeToFill = 60;  // A file is made first, and then written.
  for (const std::string& name : listDirectory(folder)) {
    const std::string path = formatted("{}/{}", folder, name);
    struct stat facts {};
    if (lstat(path.c_str(), &facts) != 0) continue;
    const int64_t age = unixMillis() / 1000 - facts.st_mtime;
    if (S_ISDIR(facts.st_mode)) {
      sweepFolder(path);
      if (age > kTimeToFill) rmdir(path.c_str());
      continue;
    }
    const bool stale = name.ends_with(".bell")
                           ? (facts.st_size > 0 || age > kTimeToFill) && !readBell(path).hostLives()
                           : age > kMonth;
    if (!stale) continue;
    const Fd file = tryOpen(path, O_RDONLY | O_NONBLOCK);
    if (file && flock(file.get(), LOCK_EX | LOCK_NB) == 0) unlink(path.c_str());
  }
}

}  // namespace

void sweepConversations(const Home& home) {
  sweepFolder(home.conversations());
}

Fd createConversationFile(const Home& home, const std::string& path, int flags) {
  home.create();
  makeFolder(parentOf(path));
  return openFile(path, flags | O_CREAT);
}

void replaceConversationFile(const Home& home, const std::string& path, std::string_view bytes) {
  const std::string draft = formatted("{}{}", path, getpid());
  writeAll(createConversationFile(home, draft, O_WRONLY | O_TRUNC).get(), bytes, draft);
  if (rename(draft.c_str(), path.c_str()) != 0) throw SystemError("write", path);
}

Conversation::Conversation(Home home, std::string owner, std::string id)
    : home_(std::move(home)),
      owner_(std::move(owner)),
      id_(std::move(id)),
      bellPath_(pathFor(home_, "bell", owner_)),
      tallyPath_(pathFor(home_, "continuations", id_)) {}

bool Conversation::hasBell() const {
  return readBell(bellPath_).hostLives();
}

bool Conversation::takeBell(const Process& host) {
  bell_ = createConversationFile(home_, bellPath_, O_RDONLY);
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

std::string Conversation::ledgerPath() const {
  return pathFor(home_, "ledger", id_);
}

std::string Conversation::threadPath() const {
  return pathFor(home_, "thread", id_);
}

std::string Conversation::seatPath() const {
  return pathFor(home_, "seat", id_);
}

size_t Conversation::continuations() const {
  return tryReadFile(tallyPath_).value_or("").size();
}

void Conversation::countContinuation() const {
  writeAll(createConversationFile(home_, tallyPath_, O_WRONLY | O_APPEND).get(), "|", tallyPath_);
}

void Conversation::resetContinuations() const {
  unlink(tallyPath_.c_str());
}

TaskIds Conversation::noted(std::string_view remark) const {
  const std::string lines = tryReadFile(pathFor(home_, remark, id_)).value_or("");
  // Hooks that run side by side, or twice, may have noted the same.
  TaskIds ids;
  for (const std::string_view id : split(lines, '\n')) {
    if (std::ranges::count(ids, id) == 0) ids.emplace_back(id);
  }
  return ids;
}

void Conversation::note(std::string_view remark, const TaskIds& ids) const {
  if (ids.empty()) return;
  const std::string path = pathFor(home_, remark, id_);
  writeAll(createConversationFile(home_, path, O_WRONLY | O_APPEND).get(), joined(ids, "\n") + '\n',
           path);
}

void Conversation::forget(std::string_view remark) const {
  unlink(pathFor(home_, remark, id_).c_str());
}

void Conversation::end() const {
  resetContinuations();
  unlink(threadPath().c_str());
  // An owner that is the conversation can have no other's bell, even one that is still blank.
  if (owner_ != id_ && readBell(bellPath_).conversation != id_) return;
  unlink(bellPath_.c_str());
}

}  // namespace bg
