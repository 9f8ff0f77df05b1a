#include "runtime/supervisor/port_watch.hpp"

#include <unistd.h>

#include <algorithm>

#include "runtime/process/tree.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"

namespace bg {
namespace {

enum class Holding { Yes, No, Hidden };

/// A process hides its descriptors if it has changed its user, or has made itself non-dumpable.
Holding holdingOf(int64_t pid, const TcpSocket& socket) {
  const std::string folder = formatted("/proc/{}/fd/", pid);
  if (!tryOpen(folder, O_RDONLY)) return errno == EACCES ? Holding::Hidden : Holding::No;
  const std::string wanted = formatted("socket:[{}]", socket.inode);
  for (const std::string& number : listDirectory(folder)) {
    const std::optional<std::string> target = tryReadLink(folder + number);
    if (!target && errno == EACCES) return Holding::Hidden;
    if (target == wanted) return Holding::Yes;
  }
  return Holding::No;
}

/// It may have made the socket as our user, and changed to another since.
bool mayHaveMade(const Process& process, const TcpSocket& socket) {
  if (socket.user == geteuid()) return true;
  const std::string status = tryReadFile(formatted("/proc/{}/status", process.pid)).value_or("");
  return std::ranges::any_of(split(status, '\n'), [&](std::string_view line) {
    return line.starts_with("Uid:") &&
           std::ranges::count(split(line, '\t'), std::to_string(socket.user)) > 0;
  });
}

bool anyProcessShows(const TcpSocket& socket) {
  return std::ranges::any_of(listDirectory("/proc"), [&](const std::string& name) {
    const std::optional<int64_t> pid = toInteger(name);
    return pid && holdingOf(*pid, socket) == Holding::Yes;
  });
}

}  // namespace

PortWatch::PortWatch(std::string taskId, int port) : taskId_(std::move(taskId)), port_(port) {
  for (const TcpSocket& listener : listenersOn(port_)) earlier_.insert(listener.inode);
}

bool PortWatch::attemptListens() {
  return std::ranges::any_of(listenersOn(port_),
                             [this](const TcpSocket& listener) { return isOwn(listener); });
}

bool PortWatch::anotherListens() {
  return std::ranges::any_of(listenersOn(port_),
                             [this](const TcpSocket& listener) { return !isOwn(listener); });
}

bool PortWatch::isOwn(const TcpSocket& listener) {
  if (earlier_.contains(listener.inode)) return false;
  bool mayBeHidden = false;
  for (const Process& process : ownDescendants(taskId_)) {
    const Holding holding = holdingOf(process.pid, listener);
    if (holding == Holding::Yes) return true;
    mayBeHidden |= holding == Holding::Hidden && !process.exited && mayHaveMade(process, listener);
  }
  // The kernel will not say. So a new socket that no other process shows counts as the hider's.
  if (!mayBeHidden || seenElsewhere_.contains(listener.inode)) return false;
  if (anyProcessShows(listener)) {
    seenElsewhere_.insert(listener.inode);
    return false;
  }
  // One that was closed during the search is shown by nobody either.
  return std::ranges::count(listenersOn(port_), listener.inode, &TcpSocket::inode) > 0;
}

}  // namespace bg
