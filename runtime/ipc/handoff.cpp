#include "runtime/ipc/handoff.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>

namespace bg {

void Handoff::noteFault() {
  if (!socket_ || errno == EPIPE || errno == ECONNRESET) return;
  fault_ = errno;
  close();
}

bool Handoff::receiveExactly(void* destination, size_t size) {
  for (size_t filled = 0; filled < size;) {
    const ssize_t count = TEMP_FAILURE_RETRY(
        recv(socket_.get(), static_cast<char*>(destination) + filled, size - filled, 0));
    if (count < 0) noteFault();
    if (count <= 0) return false;
    filled += static_cast<size_t>(count);
  }
  return true;
}

void Handoff::sendFrame(const std::string& payload) {
  const auto size = static_cast<uint32_t>(payload.size());
  const std::string frame =
      std::string(reinterpret_cast<const char*>(&size), sizeof size) + payload;
  if (writeFully(socket_.get(), frame) != frame.size()) noteFault();
}

std::optional<std::string> Handoff::receiveFrame() {
  uint32_t size = 0;
  if (!receiveExactly(&size, sizeof size)) return std::nullopt;
  std::string payload(size, '\0');
  if (!receiveExactly(payload.data(), size)) return std::nullopt;
  return payload;
}

void Handoff::ring() {
  if (socket_ && ::send(socket_.get(), "!", 1, MSG_DONTWAIT | MSG_NOSIGNAL) < 0 &&
      errno != EAGAIN) {
    close();
  }
}

bool Handoff::awaitAnswer() {
  char first = 0;
  return TEMP_FAILURE_RETRY(recv(socket_.get(), &first, 1, MSG_PEEK)) > 0;
}

bool Handoff::awaitRing() {
  std::array<char, 512> rings;
  return TEMP_FAILURE_RETRY(recv(socket_.get(), rings.data(), rings.size(), 0)) > 0;
}

}  // namespace bg
