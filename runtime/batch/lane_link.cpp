#include "runtime/batch/lane_link.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "store/base/error.hpp"
#include "store/model/item.hpp"

namespace bg {

std::pair<LaneLink, LaneLink> LaneLink::makePair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw SystemError("create a socket for", "an item");
  }
  return {LaneLink(ends[0]), LaneLink(ends[1])};
}

bool LaneLink::send(LanePacket kind, std::string_view bytes, bool wait) const {
  const std::string packet = std::string(1, static_cast<char>(kind)).append(bytes);
  const int flags = MSG_NOSIGNAL | (wait ? 0 : MSG_DONTWAIT);
  if (TEMP_FAILURE_RETRY(::send(socket_.get(), packet.data(), packet.size(), flags)) >= 0)
    return true;
  if (errno == EAGAIN) return false;
  throw SystemError("reach", "a process of the batch");
}

std::optional<LaneLink::Message> LaneLink::receive() const {
  // Static and untouched, so that a lane pays only for the pages that its items fill.
  static std::array<char, 2 * kLongestItem> buffer;
  const ssize_t count = TEMP_FAILURE_RETRY(read(socket_.get(), buffer.data(), buffer.size()));
  if (count <= 0) return std::nullopt;
  return Message{static_cast<LanePacket>(buffer[0]), {&buffer[1], static_cast<size_t>(count - 1)}};
}

}  // namespace bg
