#include "cmd/agents/mcp/server.hpp"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <list>

#include "cmd/agents/mcp/exchange.hpp"
#include "cmd/agents/mcp/tools.hpp"
#include "runtime/wait/events.hpp"
#include "store/base/audience.hpp"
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
  explicit Server(ServerSettings settings) : settings_(std::move(settings)) {}

  void run() {
    while (reading_ || !exchanges_.empty()) {
      std::vector<pollfd> sources{{reading_ ? STDIN_FILENO : -1, POLLIN, 0}, {STDOUT_FILENO, 0, 0}};
      const std::vector<Worker*> workers = busyWorkers();
      for (const Worker* worker : workers) sources.push_back({worker->descriptor(), POLLIN, 0});
      if (poll(sources.data(), sources.size(), -1) < 0 && errno != EINTR) {
        throw SystemError("wait for", "a message");
      }
      if (sources[1].revents != 0) return;
      // Input first: a reply that crosses its cancellation would count as delivered, and be
      // ignored.
      if (sources[0].revents != 0) {
        readInput();
      } else {
        for (size_t index = 0; index < workers.size(); ++index) {
          if (sources[index + 2].revents != 0) workers[index]->relay();
        }
      }
      exchanges_.remove_if([](Exchange& exchange) { return exchange.tryAnswer(); });
    }
  }

 private:
  std::vector<Worker*> busyWorkers() {
    std::vector<Worker*> workers;
    for (Exchange& exchange : exchanges_) {
      for (Exchange::Call& call : exchange.calls) {
        if (!call.worker.reply()) workers.push_back(&call.worker);
      }
    }
    return workers;
  }

  void cancel(const std::function<bool(const Exchange::Call&)>& chosen) {
    for (Exchange& exchange : exchanges_) exchange.calls.remove_if(chosen);
  }

  void readInput() {
    std::array<char, 65536> piece;
    const ssize_t count = read(STDIN_FILENO, piece.data(), piece.size());
    if (count < 0 && (errno == EINTR || errno == EAGAIN)) return;
    if (count <= 0) {
      endLine();
      reading_ = false;
      cancel([](const Exchange::Call& call) { return call.blocks; });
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
      refuse({ErrorCode::InvalidRequest, "The message passes the limit of 1 MiB"},
             idAtEitherEnd(*start, line), exchanges_.emplace_back());
    } else if (!trimmed(line).empty()) {
      takeLine(line, exchanges_.emplace_back());
    }
  }

  void refuse(const ProtocolError& error, const Json& id, Exchange& exchange) const {
    exchange.replies.push_back(jsonText(error.replyTo(id, client_.revision)));
  }

  void takeLine(const std::string& line, Exchange& exchange) {
    Json messages;
    try {
      messages = parseMessage(line);
    } catch (const ProtocolError& error) {
      return refuse(error, idAtEitherEnd(line, line), exchange);
    }
    exchange.batch = messages.is_array() && !messages.empty() && client_.maySendBatches();
    if (!exchange.batch) return takeMessage(messages, exchange);
    for (const Json& message : messages) takeMessage(message, exchange);
  }

  void takeMessage(const Json& message, Exchange& exchange) {
    try {
      if (const std::optional<Request> request = readRequest(message)) dispatch(*request, exchange);
    } catch (const ProtocolError& error) {
      refuse(error, idOf(message), exchange);
    }
  }

  void dispatch(const Request& request, Exchange& exchange) {
    if (request.id.is_null()) {
      if (request.method != "notifications/cancelled") return;
      const Json& id = memberOf(request.params, "requestId");
      return cancel([&](const Exchange::Call& call) { return call.worker.requestId() == id; });
    }
    if (exchange.batch && request.method == "initialize") {
      throw ProtocolError(ErrorCode::InvalidRequest, "initialize cannot be part of a batch");
    }
    client_.learnFrom(request);
    if (request.method == "tools/call") return startCall(request, exchange);
    exchange.replies.push_back(jsonText(request.reply(resultOf(request, settings_.brief))));
  }

  void startCall(const Request& request, Exchange& exchange) {
    const Tool& tool = findTool(memberOf(request.params, "name"));
    if (busyWorkers().size() >= kMostCalls) {
      throw ProtocolError(ErrorCode::Internal,
                          formatted("{} calls are in progress, which is the limit", kMostCalls));
    }
    const auto work = [&](Caller& caller) {
      addressAgent();
      const ToolCall call{.arguments = {tool.parameters, memberOf(request.params, "arguments")},
                          .context = contextOf(request, client_, settings_),
                          .caller = caller,
                          .brief = settings_.brief};
      try {
        tool.run(call);
      } catch (const Error& error) {
        caller.fail(call.remarked(error.what()));
      }
    };
    try {
      exchange.calls.push_back({Worker(request, work), tool.effect == Tool::Effect::Waits});
    } catch (const SystemError& error) {
      throw ProtocolError(ErrorCode::Internal, error.what());
    }
  }

  ServerSettings settings_;
  Client client_;
  std::list<Exchange> exchanges_;
  std::string line_;                           ///< Of an oversized line, only the end.
  std::optional<std::string> oversizedStart_;  ///< Set while such a line is passed over.
  bool reading_ = true;
};

}  // namespace

void serve(const ServerSettings& settings) {
  std::signal(SIGCHLD, SIG_IGN);  // The kernel then reaps the workers.
  try {
    Server(settings).run();
  } catch (const ReaderGone&) {
    return;
  }
}

}  // namespace bg::mcp
