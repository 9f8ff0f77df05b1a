#include "runtime/terminal/deposit.hpp"

#include <sys/socket.h>
#include <sys/stat.h>

#include <array>
#include <cstring>

#include "runtime/process/descriptors.hpp"
#include "store/base/error.hpp"

namespace bg {
namespace {

/// A message of one byte, with room for one descriptor.
struct Envelope {
  Envelope() = default;
  Envelope(const Envelope&) = delete;
  Envelope& operator=(const Envelope&) = delete;

  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> room{};
  msghdr message{
      .msg_iov = &data, .msg_iovlen = 1, .msg_control = room.data(), .msg_controllen = room.size()};
};

}  // namespace

Fd deposit(int descriptor) {
  auto [sender, holder] = makeSocketPair("the task's input");
  Envelope envelope;
  const cmsghdr header{
      .cmsg_len = CMSG_LEN(sizeof descriptor), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  std::memcpy(envelope.room.data(), &header, sizeof header);
  std::memcpy(envelope.room.data() + CMSG_LEN(0), &descriptor, sizeof descriptor);
  if (sendmsg(sender.get(), &envelope.message, 0) != 1) {
    throw SystemError("set up", "the task's input");
  }
  return std::move(holder);
}

Fd copyOfDeposit(int socket) {
  Envelope envelope;
  int descriptor = -1;
  if (recvmsg(socket, &envelope.message, MSG_PEEK | MSG_DONTWAIT | MSG_CMSG_CLOEXEC) == 1 &&
      envelope.message.msg_controllen >= CMSG_LEN(sizeof descriptor)) {
    std::memcpy(&descriptor, envelope.room.data() + CMSG_LEN(0), sizeof descriptor);
  }
  return Fd(descriptor);
}

void discardDeposit(int socket) {
  char byte = 0;
  recv(socket, &byte, 1, MSG_DONTWAIT);  // The kernel closes a descriptor that is given no room.
}

bool isSocket(int descriptor) {
  struct stat facts {};
  return fstat(descriptor, &facts) == 0 && S_ISSOCK(facts.st_mode);
}

}  // namespace bg
