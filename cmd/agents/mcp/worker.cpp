#include "cmd/agents/mcp/worker.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "cmd/cli/console.hpp"
#include "runtime/process/descriptors.hpp"

namespace bg::mcp {
namespace {

// The first byte of a worker's line says whether more lines follow.
constexpr char kInterim = '.';
constexpr char kFinal = '!';

Json textContent(const std::string& text) {
  return Json::array({{{"type", "text"}, {"text", text}}});
}

/// Gives up the client's streams and the other workers' sockets, whose ends must be seen.
Fd keepOnly(int socket) {
  constexpr int kKept = 3;
  dup2(socket, kKept);
  fcntl(kKept, F_SETFD, FD_CLOEXEC);
  closefrom(kKept + 1);
  const Fd nothing = openFile("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO}) dup2(nothing.get(), stream);
  return Fd(kKept);
}

/// Leaves by _exit, since the server's objects are not this process's to destroy.
[[noreturn]] void becomeWorker(const Request& request, int socket,
                               const std::function<void(Caller&)>& work) {
  try {
    std::signal(SIGCHLD, SIG_DFL);
    Caller caller(request, keepOnly(socket));
    try {
      work(caller);
    } catch (const std::exception& error) {
      caller.fail(error.what());
    }
  } catch (...) {
    _exit(1);
  }
  _exit(0);
}

}  // namespace

void writeMessage(std::string_view message) {
  printLine(message);
  flushOutput();
}

void Caller::send(const Json& message) {
  const std::string line = (replied_ ? kFinal : kInterim) + jsonText(message) + '\n';
  if (writeFully(socket_.get(), line) != line.size()) throw Cancelled{};
  char receipt = 0;
  ssize_t count = 0;
  do {
    count = read(socket_.get(), &receipt, 1);
  } while (count < 0 && errno == EINTR);
  if (count != 1) throw Cancelled{};
}

void Caller::reportProgress(const std::string& message) {
  const Json params{
      {"progressToken", request_.progressToken}, {"progress", ++progress_}, {"message", message}};
  send({{"jsonrpc", "2.0"}, {"method", "notifications/progress"}, {"params", params}});
}

void Caller::reply(const std::string& text, Json structured) {
  replied_ = true;
  Json result{{"content", textContent(text)}};
  if (!structured.is_null()) result["structuredContent"] = std::move(structured);
  send(request_.reply(std::move(result)));
}

void Caller::fail(const std::string& message) {
  if (std::exchange(replied_, true)) return warn(message);
  send(request_.reply({{"content", textContent(message)}, {"isError", true}}));
}

Worker::Worker(const Request& request, const std::function<void(Caller&)>& work)
    : requestId_(request.id) {
  Fd workerEnd;
  std::tie(socket_, workerEnd) = makeSocketPair("the call");
  const pid_t pid = fork();
  if (pid < 0) throw SystemError("create a process for", "the call");
  if (pid == 0) becomeWorker(request, workerEnd.get(), work);
}

void Worker::relay() {
  std::array<char, 65536> piece;
  const ssize_t count = read(socket_.get(), piece.data(), piece.size());
  if (count <= 0) {
    reply_ =
        jsonText(ProtocolError(ErrorCode::Internal, "The call's process died before it replied")
                     .replyTo(requestId_));
    return;
  }
  received_.append(piece.data(), static_cast<size_t>(count));
  if (!received_.ends_with('\n')) return;
  const std::string line = std::exchange(received_, {});
  std::string message = line.substr(1, line.size() - 2);
  if (line.front() == kFinal) {
    reply_ = std::move(message);
  } else {
    writeMessage(message);
    confirm();
  }
}

void Worker::confirm() const {
  writeFully(socket_.get(), "+");
}

}  // namespace bg::mcp
