#include "cmd/attach/attachment.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>

#include "cmd/attach/raw_terminal.hpp"
#include "runtime/lookup/lookup.hpp"
#include "runtime/process/signals.hpp"
#include "runtime/terminal/client.hpp"

namespace bg {
namespace {

constexpr char kDetachKey = ']' & 0x1F;

class Attachment {
 public:
  Attachment(Database& database, const std::string& id)
      : database_(database), id_(id), client_(database, id, "attach to") {}

  Departure run() {
    announceWait();
    while (true) {
      std::array<pollfd, 4> sources{{{signals_.descriptor(), POLLIN, 0},
                                     {STDIN_FILENO, POLLIN, 0},
                                     {client_.link.descriptor(), POLLIN, 0},
                                     {client_.lifeline.get(), 0, 0}}};
      if (client_.lifeline) poll(sources.data(), sources.size(), -1);
      while (const std::optional<int> number = signals_.take()) {
        if (*number != SIGWINCH) return {Departure::Cause::Signal, *number};
        sizeDue_ = true;
      }
      if (sources[1].revents != 0) {
        if (const std::optional<Departure> departure = readKeys()) return *departure;
      }
      if (const std::optional<Packet> packet = client_.link.take()) obey(*packet);
      if (!client_.lifeline || sources[3].revents != 0 || (client_.link.ended() && !reconnect())) {
        return {Departure::Cause::TaskEnded};
      }
      sendWhatIsDue();
    }
  }

 private:
  void announceWait() const {
    writeFully(STDOUT_FILENO, formatted("\030\033[0m\033[999H\033[2K\033[7m Waiting for {} to "
                                        "start. Ctrl-] detaches. \033[0m",
                                        id_));
  }

  std::optional<Departure> readKeys() {
    std::array<char, Packet::kMostBytes> buffer{};
    const ssize_t count = read(STDIN_FILENO, buffer.data(), buffer.size());
    if (count < 0 && errno == EAGAIN) return std::nullopt;
    if (count <= 0) return Departure{Departure::Cause::Signal, SIGHUP};
    const std::string_view keys(buffer.data(), static_cast<size_t>(count));
    const size_t detach = keys.find(kDetachKey);
    typed_ += keys.substr(0, detach);
    if (detach == std::string_view::npos) return std::nullopt;
    while (greeted_ && sendTyped()) {
    }
    return Departure{Departure::Cause::Detached};
  }

  void obey(const Packet& packet) {
    if (packet.kind == Packet::Kind::Greeting) {
      greeted_ = sizeDue_ = true;
    } else if (packet.kind == Packet::Kind::Paint) {
      writeFully(STDOUT_FILENO, packet.bytes);
    } else {
      awaitsAnswer_ = false;
      if (packet.kind == Packet::Kind::Refused) writeFully(STDOUT_FILENO, "\a");
    }
  }

  bool sendTyped() {
    const Packet packet{Packet::Kind::Input, typed_.substr(0, Packet::kMostBytes)};
    if (typed_.empty() || !client_.link.trySend(packet)) return false;
    typed_.erase(0, packet.bytes.size());
    return true;
  }

  void sendWhatIsDue() {
    if (!greeted_) return;
    if (sizeDue_) {
      winsize size{};
      ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
      sizeDue_ =
          !client_.link.trySend({Packet::Kind::View, formatted("{} {}", size.ws_row, size.ws_col)});
    }
    if (!awaitsAnswer_) awaitsAnswer_ = sendTyped();
  }

  /// For the next attempt. False if there will be none.
  bool reconnect() {
    try {
      client_.link = Link::connect(database_.home(), id_);
    } catch (const SystemError&) {
      pollfd supervisor{client_.lifeline.get(), 0, 0};
      // One that dies lets go of its socket and of its lifeline in no fixed order.
      if (poll(&supervisor, 1, 1000) == 0) throw;
      return false;
    }
    greeted_ = awaitsAnswer_ = false;
    typed_.clear();
    announceWait();
    return true;
  }

  Database& database_;
  std::string id_;
  TerminalClient client_;
  SignalQueue signals_{signalSet({SIGWINCH, SIGINT, SIGTERM, SIGHUP})};
  RawTerminal terminal_;
  std::string typed_;
  bool greeted_ = false;
  bool sizeDue_ = false;
  bool awaitsAnswer_ = false;
};

}  // namespace

Departure attachTo(Database& database, const std::string& id) {
  if (const Task task = settleAndLoad(database, id); task.running()) {
    requireScreen(database, task, "attach to");
  }
  if (isatty(STDIN_FILENO) == 0 || isatty(STDOUT_FILENO) == 0) {
    throw Error(formatted(
        "Cannot attach to {}: that needs a terminal. Use bg-send and bg-logs --screen", id));
  }
  if (environmentValue("BG_TASK_ID") == id) {
    throw Error(formatted("Cannot attach to {} from inside it", id));
  }
  return Attachment(database, id).run();
}

}  // namespace bg
