#include "runtime/terminal/terminal_output.hpp"

#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <tuple>

#include "runtime/process/descriptors.hpp"
#include "store/base/error.hpp"

namespace bg {
namespace {

// A terminal gives 4 KiB at a time. Several are joined, to wake bg-terminal less often.
constexpr size_t kFeedPieceBytes = size_t{32} * 1024;

// Together they are more than a terminal holds.
constexpr int kMostPiecesAtOnce = 8;

}  // namespace

TerminalOutput::TerminalOutput(int master) : master_(master), room_(epoll_create1(EPOLL_CLOEXEC)) {
  std::tie(feed_, screenEnd_) = makeSocketPair("the task's screen");
  // A short feed, since a key has to wait for the screen to catch up.
  const int size = kFeedPieceBytes;
  setsockopt(feed_.get(), SOL_SOCKET, SO_SNDBUF, &size, sizeof size);
  epoll_event writable{.events = EPOLLOUT, .data = {}};
  if (!room_ || epoll_ctl(room_.get(), EPOLL_CTL_ADD, feed_.get(), &writable) != 0) {
    throw SystemError("watch", "the task's screen");
  }
}

int TerminalOutput::descriptor() const {
  if (!unfed_.empty()) return room_.get();
  return master_ >= 0 ? master_ : feed_.get();
}

void TerminalOutput::relayTo(OutputWriter& writer) {
  for (int pieces = 0; passOn(writer) && master_ >= 0 && pieces < kMostPiecesAtOnce; ++pieces) {
    readTerminal();
    if (unfed_.empty()) break;
  }
  if (master_ >= 0 || !unfed_.empty() || !feed_) return;
  // bg-terminal reads the end, saves the screen and exits, which ends the feed for us.
  shutdown(feed_.get(), SHUT_WR);
  screenEnd_.close();
  char byte = 0;
  if (recv(feed_.get(), &byte, 1, MSG_DONTWAIT) == 0 || errno != EAGAIN) feed_.close();
}

void TerminalOutput::giveUpScreen() {
  // The feed now fails at once, which wakes the caller for the bytes that waited for room.
  screenEnd_.close();
  shutdown(feed_.get(), SHUT_RDWR);
}

bool TerminalOutput::passOn(OutputWriter& writer) {
  if (unfed_.empty()) return true;
  const ssize_t sent = send(feed_.get(), unfed_.data(), unfed_.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  if (sent < 0 && errno == EAGAIN) return false;
  const size_t count = sent < 0 ? unfed_.size() : static_cast<size_t>(sent);
  writer.append({unfed_.data(), count});
  unfed_.erase(0, count);
  return unfed_.empty();
}

void TerminalOutput::readTerminal() {
  std::array<char, 4096> buffer;
  while (unfed_.size() < kFeedPieceBytes) {
    const ssize_t count = read(master_, buffer.data(), buffer.size());
    if (count <= 0) {
      if (count == 0 || (errno != EAGAIN && errno != EINTR)) master_ = -1;  // It ends with EIO.
      return;
    }
    unfed_.append(buffer.data(), static_cast<size_t>(count));
  }
}

}  // namespace bg
