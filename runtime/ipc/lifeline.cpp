#include "runtime/ipc/lifeline.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

/// A process that has come by the pid since holds no such FIFO, or at least does not read it.
Fd openThroughProcess(const Home& home, std::string_view id, int pid) {
  const std::optional<HeldLifeline> held = lifelineHeldBy(pid, id);
  if (!held || !isSameFile(held->store, home.root())) return {};
  return tryOpen(held->link, O_WRONLY | O_NONBLOCK);
}

/// Says whether a supervisor was there to take it.
bool deliverRequest(const Home& home, std::string_view id, const Request& request) {
  const Fd line = openLifeline(home, id);
  if (!line) return false;
  if (write(line.get(), &request, sizeof request) >= 0 || errno == EPIPE) return true;
  // A full mailbox will wake its supervisor anyway.
  if (errno == EAGAIN && request.kind == Request::Kind::Review) return true;
  throw SystemError("reach the supervisor of", id);
}

}  // namespace

Lifeline::Lifeline(const Home& home, std::string_view id) {
  const std::string path = home.lifeline(id);
  if (mkfifo(path.c_str(), 0600) != 0) throw SystemError("create", path);
  // Two descriptions rather than one O_RDWR: inotify then tells the supervisor's close, the only
  // one of a reader, from those of visitors.
  reader_ = openFile(path, O_RDONLY | O_NONBLOCK);
  writer_ = openFile(path, O_WRONLY | O_NONBLOCK);
}

std::optional<Request> Lifeline::take() {
  Request request;
  if (read(reader_.get(), &request, sizeof request) != sizeof request) return std::nullopt;
  return request;
}

void Lifeline::markRecorded() const {
  fchmod(reader_.get(), S_ISVTX | 0600);
}

bool wasRecorded(const Home& home, std::string_view id) {
  struct stat facts {};
  return lstat(home.lifeline(id).c_str(), &facts) == 0 &&
         (S_ISLNK(facts.st_mode) || (facts.st_mode & S_ISVTX) != 0);
}

Fd openLifeline(const Home& home, std::string_view id) {
  const std::string path = home.lifeline(id);
  Fd line = tryOpen(path, O_WRONLY | O_NONBLOCK);
  if (line || errno == ENXIO) return line;
  // Any other failure says nothing about the supervisor, and must not be taken for a loss.
  if (errno != ENOENT) throw SystemError("open", path);
  const std::optional<int64_t> detour = toInteger(tryReadLink(path).value_or(""));
  return detour ? openThroughProcess(home, id, static_cast<int>(*detour)) : Fd();
}

std::optional<HeldLifeline> lifelineHeldBy(int pid, std::string_view id) {
  const std::string descriptors = formatted("/proc/{}/fd/", pid);
  const std::string ending = formatted("/run/{}", id);
  for (const std::string& descriptor : listDirectory(descriptors)) {
    const std::string path = tryReadLink(descriptors + descriptor).value_or("");
    if (path.ends_with(ending) || path.ends_with(ending + " (deleted)")) {
      return HeldLifeline{parentOf(parentOf(path)), descriptors + descriptor};
    }
  }
  return std::nullopt;
}

bool mendLifeline(const Home& home, const Task& task) {
  if (!openThroughProcess(home, task.id, task.supervisor.pid)) return false;
  makeFolder(home.lifelines());
  // Renamed, since a restored folder may have a dead FIFO in its place.
  const std::string path = home.lifeline(task.id);
  const std::string draft = formatted("{}.{}", path, getpid());
  if (symlink(std::to_string(task.supervisor.pid).c_str(), draft.c_str()) != 0 ||
      rename(draft.c_str(), path.c_str()) != 0) {
    throw SystemError("replace the deleted", path);
  }
  return true;
}

void sendRequest(const Home& home, std::string_view id, const Request& request) {
  deliverRequest(home, id, request);
}

void commitAndWake(Transaction& transaction, const TaskIds& wake) {
  // Before the commit, so that no crash can fall between the two. A review takes the writer lock,
  // and so sees this transaction's outcome.
  const Home& home = transaction->home();
  for (const std::string& id : wake) {
    if (deliverRequest(home, id, {})) continue;
    const std::optional<Task> task = findTask(transaction.database(), id);
    if (task && mendLifeline(home, *task)) deliverRequest(home, id, {});
  }
  transaction.commit();
}

}  // namespace bg
