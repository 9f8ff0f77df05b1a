#include "runtime/terminal/link.hpp"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>

#include "store/base/error.hpp"

namespace bg {
namespace {

/// An address holds 107 bytes and a store's path may be longer, so it goes by the open folder.
Fd socketAt(const std::string& path, int (*join)(int, const sockaddr*, socklen_t),
            std::string_view action) {
  const Fd folder = openFile(parentOf(path), O_PATH);
  sockaddr_un address{.sun_family = AF_UNIX};
  formatted("/proc/self/fd/{}{}", folder.get(), path.substr(path.rfind('/')))
      .copy(address.sun_path, sizeof address.sun_path - 1);
  Fd end(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (!end || join(end.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    throw SystemError(action, path);
  }
  return end;
}

}  // namespace

Link Link::connect(const Home& home, std::string_view id) {
  return Link(socketAt(home.socket(id), ::connect, "connect to"));
}

std::optional<Link> Link::accept(int listener) {
  Fd visitor(accept4(listener, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
  ucred peer{};
  socklen_t size = sizeof peer;
  if (!visitor || getsockopt(visitor.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
      peer.uid != geteuid()) {
    return std::nullopt;
  }
  return Link(std::move(visitor));
}

bool Link::trySend(const Packet& packet) const {
  const std::string wire = static_cast<char>(packet.kind) + packet.bytes;
  return send(socket_.get(), wire.data(), wire.size(), MSG_NOSIGNAL) >= 0 || errno != EAGAIN;
}

std::optional<Packet> Link::take() {
  std::array<char, 1 + Packet::kMostBytes> wire{};
  ssize_t count = recv(socket_.get(), wire.data(), wire.size(), 0);
  // A peer that left packets unread is reported once, ahead of those that it sent.
  if (count < 0 && errno == ECONNRESET) count = recv(socket_.get(), wire.data(), wire.size(), 0);
  if (count <= 0) {
    ended_ = count == 0 || errno != EAGAIN;
    return std::nullopt;
  }
  return Packet{static_cast<Packet::Kind>(wire[0]), {wire.data() + 1, wire.data() + count}};
}

Fd listenForVisitors(const Home& home, std::string_view id) {
  const std::string path = home.socket(id);
  unlink(path.c_str());
  Fd listener = socketAt(path, bind, "create");
  if (listen(listener.get(), SOMAXCONN) != 0) throw SystemError("listen on", path);
  return listener;
}

}  // namespace bg
