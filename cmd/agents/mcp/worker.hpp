#pragma once

#include <functional>
#include <string>

#include "cmd/agents/mcp/protocol.hpp"
#include "store/base/file.hpp"

// Each tool call runs in a forked process, so that one which blocks holds up no other, and has a
// connection and claims of its own. Only the server writes to the client: a worker sends it a line
// over a socket, and gets a byte back once that line is written. Closing the socket cancels.

namespace bg::mcp {

/// Nobody wants the call's reply any more.
struct Cancelled {};

/// A worker's way to the client.
class Caller {
 public:
  Caller(const Request& request, Fd socket) : request_(request), socket_(std::move(socket)) {}

  /// Readable once the call is cancelled.
  [[nodiscard]] int cancellation() const { return socket_.get(); }

  [[nodiscard]] bool wantsProgress() const { return !request_.progressToken.is_null(); }

  // These return once the message is written to the client, and throw Cancelled if it is not.
  void reportProgress(const std::string& message);
  void reply(const std::string& text, Json structured = {});

  /// Replies with a tool error. After a reply it can only warn.
  void fail(const std::string& message);

 private:
  void send(const Json& message);

  const Request& request_;
  Fd socket_;
  int64_t progress_ = 0;
  bool replied_ = false;
};

/// The server's end of a call. Destruction cancels it. The server must be ignoring SIGCHLD.
class Worker {
 public:
  Worker(const Request& request, const std::function<void(Caller&)>& work);

  [[nodiscard]] const Json& requestId() const { return requestId_; }
  [[nodiscard]] int descriptor() const { return socket_.get(); }

  /// Call when the descriptor is readable. Passes progress on to standard output, and keeps the
  /// reply. A worker that died first is answered for.
  void relay();

  /// The reply as JSON text, once there is one.
  [[nodiscard]] const std::optional<std::string>& reply() const { return reply_; }

  /// Tells the worker that its latest message has been written to the client.
  void confirm() const;

 private:
  Json requestId_;
  Fd socket_;
  std::string received_;
  std::optional<std::string> reply_;
};

/// Writes one message, as JSON text, to the client.
void writeMessage(std::string_view message);

}  // namespace bg::mcp
