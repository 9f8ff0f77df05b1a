#include "cmd/mcp/server.hpp"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <list>

#include "cmd/mcp/tools.hpp"
#include "runtime/wait/events.hpp"
#include "store/base/strings.hpp"

namespace bg::mcp {
namespace {

constexpr size_t kMostCalls = 256;

/// The id of a message that cannot be read whole, from its start and end. Clients write it as the
/// first or the last member, give or take "jsonrpc", and without it they would wait for their
/// timeout.
Json idAtEitherEnd(const std::string& start, const std::string& end) {
  const size_t params = std::min(start.find("\"params\""), start.size());
  const std::string before = start.substr(0, params) + "\"params\":0}";
  Json id = idOf(Json::parse(before, nullptr, false));
  const size_t inner = end.rfind("},");
  if (!id.is_null() || inner == std::string::npos) return id;
  return idOf(Json::parse('{' + end.substr(inner + 2), nullptr, false));
}

class Server {
 public:
  explicit Server(std::string owner) : owner_(std::move(owner)) {}

  void run() {
    while (reading_ || !calls_.empty()) {
      std::vector<pollfd> sources{{reading_ ? STDIN_FILENO : -1, POLLIN, 0}, {STDOUT_FILENO, 0, 0}};
      for (const Call& call : calls_) sources.push_back({call.worker.descriptor(), POLLIN, 0});
      if (poll(sources.data(), sources.size(), -1) < 0 && errno != EINTR) {
        throw SystemError("wait for", "a message");
      }
      if (sources[1].revents != 0) return;
      // Input first: a reply that crosses its cancellation would count as delivered, and be
      // ignored.
      if (sources[0].revents != 0) {
        readInput();
        continue;
      }
      auto source = sources.begin() + 2;
      for (auto call = calls_.begin(); call != calls_.end(); ++source) {
        call = source->revents == 0 || call->worker.relay() ? std::next(call) : calls_.erase(call);
      }
    }
  }

 private:
  struct Call {
    Worker worker;
    bool blocks;
  };

  void readInput() {
    std::array<char, 65536> piece;
    const ssize_t count = read(STDIN_FILENO, piece.data(), piece.size());
    if (count < 0 && (errno == EINTR || errno == EAGAIN)) return;
    if (count <= 0) {
      endLine();
      reading_ = false;
      calls_.remove_if([](const Call& call) { return call.blocks; });
      return;
    }
    std::string_view bytes(piece.data(), static_cast<size_t>(count));
    for (size_t end = 0; (end = bytes.find('\n')) != std::string_view::npos;) {
      extendLine(bytes.substr(0, end));
      endLine();
      bytes.remove_prefix(end + 1);
    }
    extendLine(bytes);
  }

  void extendLine(std::string_view bytes) {
    constexpr size_t kKeptBytes = 256;
    line_ += bytes;
    if (line_.size() <= kMaxMessageBytes && !oversizedStart_) return;
    if (!oversizedStart_) oversizedStart_ = line_.substr(0, kKeptBytes);
    line_.erase(0, line_.size() - kKeptBytes);
  }

  void endLine() {
    const std::string line = std::exchange(line_, {});
    if (const std::optional<std::string> start = std::exchange(oversizedStart_, std::nullopt)) {
      writeMessage(ProtocolError(ErrorCode::InvalidRequest, "The message passes the limit of 1 MiB")
                       .replyTo(idAtEitherEnd(*start, line)));
    } else if (!trimmed(line).empty()) {
      takeMessage(line);
    }
  }

  void takeMessage(const std::string& line) {
    Json id;
    try {
      const Json message = parseMessage(line);
      id = idOf(message);
      if (const std::optional<Request> request = readRequest(message)) dispatch(*request);
    } catch (const ProtocolError& error) {
      writeMessage(error.replyTo(id.is_null() ? idAtEitherEnd(line, line) : id));
    }
  }

  void dispatch(const Request& request) {
    if (request.id.is_null()) {
      if (request.method != "notifications/cancelled") return;
      const Json& id = memberOf(request.params, "requestId");
      calls_.remove_if([&](const Call& call) { return call.worker.requestId() == id; });
    } else if (request.method == "tools/call") {
      startCall(request);
    } else {
      writeMessage(request.reply(resultOf(request)));
    }
  }

  void startCall(const Request& request) {
    const Tool& tool = findTool(memberOf(request.params, "name"));
    if (calls_.size() >= kMostCalls) {
      throw ProtocolError(ErrorCode::Internal,
                          formatted("{} calls are in progress, which is the limit", kMostCalls));
    }
    const auto work = [&](Caller& caller) {
      tool.run({tool.parameters, memberOf(request.params, "arguments")}, owner_, caller);
    };
    try {
      calls_.push_back({Worker(request, work), tool.effect == Tool::Effect::Waits});
    } catch (const SystemError& error) {
      throw ProtocolError(ErrorCode::Internal, error.what());
    }
  }

  std::string owner_;
  std::list<Call> calls_;
  std::string line_;                           ///< Of an oversized line, only the end.
  std::optional<std::string> oversizedStart_;  ///< Set while such a line is passed over.
  bool reading_ = true;
};

}  // namespace

void serve(const std::string& owner) {
  std::signal(SIGCHLD, SIG_IGN);  // The kernel then reaps the workers.
  try {
    Server(owner).run();
  } catch (const ReaderGone&) {
    return;
  }
}

}  // namespace bg::mcp
