#include "runtime/ipc/handoff.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "store/base/error.hpp"

namespace bg {

namespace {

/// One byte, with room for one descriptor.
struct DescriptorMessage {
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{.msg_iov = &data,
                .msg_iovlen = 1,
                .msg_control = control.data(),
                .msg_controllen = control.size()};
};

}  // namespace

void Handoff::sendDescriptor(int descriptor) {
  DescriptorMessage message;
  cmsghdr* rights = CMSG_FIRSTHDR(&message.header);
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  rights->cmsg_len = CMSG_LEN(sizeof descriptor);
  std::memcpy(CMSG_DATA(rights), &descriptor, sizeof descriptor);
  if (TEMP_FAILURE_RETRY(sendmsg(socket_.get(), &message.header, MSG_NOSIGNAL)) != 1) noteFault();
}

Fd Handoff::receiveDescriptor() {
  DescriptorMessage message;
  const ssize_t count =
      TEMP_FAILURE_RETRY(recvmsg(socket_.get(), &message.header, MSG_CMSG_CLOEXEC));
  const cmsghdr* rights = count == 1 ? CMSG_FIRSTHDR(&message.header) : nullptr;
  if (rights == nullptr)
    throw SystemError("take over", "the task's input", count < 0 ? errno : EPIPE);
  int descriptor = -1;
  std::memcpy(&descriptor, CMSG_DATA(rights), sizeof descriptor);
  return Fd(descriptor);
}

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
