#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "store/base/file.hpp"
#include "store/model/task.hpp"
#include "store/tables/queues.hpp"

// What a batch's runner and one of its lanes say to each other, one packet a message. An item's
// output comes before its report on the same socket, so it is saved before the end is recorded.

namespace bg {

enum class LanePacket : char {
  Order = 'i',
  Started = 's',
  Recorded = 'k',
  Out = 'o',
  Err = 'e',
  Retry = 'a',
  Report = 'r'
};

struct ItemOrder {
  int64_t number = 0;
  std::string value;
  std::optional<std::string> paramsJson;
  Lease lease;
  std::optional<Millis> timeout;  ///< As last edited, like the next.
  std::optional<Millis> idleTimeout;

  int64_t jobId = 0;
  int attemptsUsed = 0;  ///< In an earlier job.
  bool recorded = true;  ///< Its row says that it runs. If not, see StartNotice.

  static void fields(auto& self, auto& field) {
    field("job", self.jobId);
    field("attempts", self.attemptsUsed);
    field("recorded", self.recorded);
    field("timeout", self.timeout);
    field("idle-timeout", self.idleTimeout);
    field("n", self.number);
    field("value", self.value);
    field("params", self.paramsJson);
    field("slot", self.lease.slot);
    field("slot-env", self.lease.variable);
  }
};

struct ItemReport {
  Outcome outcome;
  int attempt = 0;
  bool laneRetires = false;
  std::optional<int64_t> maxRssKib;
  bool putBack = false;  ///< That attempt never started, and the outcome does not count.

  static void fields(auto& self, auto& field) {
    field("reason", self.outcome.reason);
    field("error", self.outcome.error);
    field("code", self.outcome.exitCode);
    field("attempt", self.attempt);
    field("retires", self.laneRetires);
    field("rss", self.maxRssKib);
    field("put-back", self.putBack);
  }
};

/// One end of the socket.
class LaneLink {
 public:
  struct Message {
    LanePacket kind;
    std::string_view bytes;  ///< Valid until this process next receives one.
  };

  static std::pair<LaneLink, LaneLink> makePair();

  [[nodiscard]] int descriptor() const { return socket_.get(); }

  /// Without `wait`, false if the socket is full. Throws SystemError if the peer has gone.
  bool send(LanePacket kind, std::string_view bytes, bool wait = true) const;

  /// Waits for the next message. Nothing if the peer has gone.
  [[nodiscard]] std::optional<Message> receive() const;

 private:
  explicit LaneLink(int socket) : socket_(socket) {}

  Fd socket_;
};

}  // namespace bg
