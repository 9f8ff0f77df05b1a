#pragma once

#include <set>
#include <string>

#include "runtime/process/tcp_ports.hpp"

namespace bg {

/// Tells whose listener is on the port of one attempt, whose processes are this one's descendants.
class PortWatch {
 public:
  /// Made before the attempt's command starts. What listens by then is never the attempt's, even
  /// if an earlier attempt has left it.
  PortWatch(std::string taskId, int port);

  [[nodiscard]] int port() const { return port_; }

  /// Both throw SystemError.
  [[nodiscard]] bool attemptListens();
  [[nodiscard]] bool anotherListens();

 private:
  bool isOwn(const TcpSocket& listener);

  std::string taskId_;
  int port_;
  std::set<int64_t> earlier_;        ///< Inodes, as below.
  std::set<int64_t> seenElsewhere_;  ///< Spares a second search of all processes.
};

}  // namespace bg
