#pragma once

#include <cstdint>
#include <utility>
#include <vector>

// What the kernel says of the TCP ports of this network namespace, over IPv4 and IPv6.

namespace bg {

struct TcpSocket {
  int64_t inode = 0;  ///< 0 for a connection that lingers after its process has closed it.
  int64_t user = 0;
};

/// The sockets that listen on `port`, at any address. Looking touches neither them nor the port.
std::vector<TcpSocket> listenersOn(int port);

/// Whether a server of this user could listen there, once lingering connections are set aside. It
/// binds the port for a moment. Throws SystemError if there are no sockets to be had.
bool isPortFree(int port);

/// The first and the last port that the kernel gives to outgoing connections.
std::pair<int, int> ephemeralPorts();

}  // namespace bg
