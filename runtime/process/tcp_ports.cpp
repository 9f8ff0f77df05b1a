#include "runtime/process/tcp_ports.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>

#include <algorithm>
#include <array>
#include <cinttypes>
#include <cstdio>
#include <optional>

#include "store/base/error.hpp"
#include "store/base/file.hpp"
#include "store/base/strings.hpp"

namespace bg {
namespace {

/// These tables are on every kernel, but reading one walks all of the machine's connections.
std::vector<TcpSocket> socketsFromProc(int port, bool onlyListeners) {
  std::vector<TcpSocket> sockets;
  for (const char* path : {"/proc/net/tcp", "/proc/net/tcp6"}) {
    const std::string table = tryReadFile(path).value_or("");
    for (const std::string_view line : split(table, '\n')) {
      unsigned localPort = 0;
      unsigned state = 0;
      TcpSocket found;
      const int fields = std::sscanf(std::string(line).c_str(),
                                     "%*s %*[^:]:%x %*s %x %*s %*s %*s %" SCNd64 " %*s %" SCNd64,
                                     &localPort, &state, &found.user, &found.inode);
      if (fields == 4 && std::cmp_equal(localPort, port) && (!onlyListeners || state == TCP_LISTEN))
        sockets.push_back(found);
    }
  }
  return sockets;
}

/// Asks sock_diag(7), which walks only the listeners. False if this kernel does not answer that.
bool addListenersFromKernel(int port, uint8_t family, std::vector<TcpSocket>& sockets) {
  const Fd link(socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
  struct {
    nlmsghdr header;
    inet_diag_req_v2 body;
  } request{};
  request.header = {.nlmsg_len = sizeof request,
                    .nlmsg_type = SOCK_DIAG_BY_FAMILY,
                    .nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP};
  request.body = {
      .sdiag_family = family, .sdiag_protocol = IPPROTO_TCP, .idiag_states = 1U << TCP_LISTEN};
  request.body.id.idiag_sport = htons(static_cast<uint16_t>(port));
  if (!link || send(link.get(), &request, sizeof request, 0) < 0) return false;
  alignas(nlmsghdr) std::array<char, 8192> buffer{};
  while (true) {
    ssize_t left = recv(link.get(), buffer.data(), buffer.size(), 0);
    if (left <= 0) return false;
    for (auto* header = reinterpret_cast<nlmsghdr*>(buffer.data()); NLMSG_OK(header, left);
         header = NLMSG_NEXT(header, left)) {
      if (header->nlmsg_type == NLMSG_ERROR) return false;
      if (header->nlmsg_type == NLMSG_DONE) return *static_cast<int*>(NLMSG_DATA(header)) == 0;
      const auto* found = static_cast<inet_diag_msg*>(NLMSG_DATA(header));
      if (ntohs(found->id.idiag_sport) == port)
        sockets.push_back({found->idiag_inode, found->idiag_uid});
    }
  }
}

/// The errno of binding to every address of the family, or 0.
template <typename Address>
int bindFault(int family, const Address& address) {
  const Fd probe(socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!probe && family == AF_INET6 && errno == EAFNOSUPPORT) return 0;
  if (!probe) throw SystemError("look for", "a free port");
  const int on = 1;
  setsockopt(probe.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  return bind(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0
             ? 0
             : errno;
}

}  // namespace

std::vector<TcpSocket> listenersOn(int port) {
  std::vector<TcpSocket> sockets;
  const bool answered = addListenersFromKernel(port, AF_INET, sockets) &&
                        addListenersFromKernel(port, AF_INET6, sockets);
  return answered ? sockets : socketsFromProc(port, true);
}

bool isPortFree(int port) {
  const uint16_t number = htons(static_cast<uint16_t>(port));
  const auto tryToBind = [number] {
    const int fault = bindFault(AF_INET, sockaddr_in{.sin_family = AF_INET, .sin_port = number});
    if (fault != 0) return fault;
    return bindFault(AF_INET6, sockaddr_in6{.sin6_family = AF_INET6, .sin6_port = number});
  };
  if (const int fault = tryToBind(); fault != EADDRINUSE) return fault == 0;
  // SO_REUSEADDR passes over a lingering connection only if its server had set that too.
  const std::vector<TcpSocket> users = socketsFromProc(port, false);
  if (users.empty()) return tryToBind() == 0;
  return std::ranges::all_of(users, [](const TcpSocket& user) { return user.inode == 0; });
}

std::pair<int, int> ephemeralPorts() {
  constexpr std::pair kUsual{32768, 60999};
  const std::string text = tryReadFile("/proc/sys/net/ipv4/ip_local_port_range").value_or("");
  const std::vector<std::string_view> ends = split(trimmed(text), '\t');
  if (ends.size() != 2) return kUsual;
  return {toInteger(ends[0]).value_or(kUsual.first), toInteger(ends[1]).value_or(kUsual.second)};
}

}  // namespace bg
