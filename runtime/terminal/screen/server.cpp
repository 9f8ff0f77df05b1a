#include "runtime/terminal/screen/server.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include <array>
#include <map>

#include "runtime/process/signals.hpp"
#include "runtime/terminal/deposit.hpp"
#include "runtime/terminal/link.hpp"
#include "runtime/terminal/screen/task_input.hpp"
#include "runtime/terminal/screen/virtual_screen.hpp"
#include "runtime/terminal/task_terminal.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"

namespace bg {
namespace {

constexpr Millis kShortestPaint = 16ms;
constexpr size_t kMostVisitors = 200;  // More wait their turn, so that descriptors never run out.

/// Kills this process if some output makes libvterm spin. A stop costs no CPU time.
class SpinGuard {
 public:
  SpinGuard() { set(2); }
  SpinGuard(const SpinGuard&) = delete;
  SpinGuard& operator=(const SpinGuard&) = delete;
  ~SpinGuard() { set(0); }

 private:
  static void set(time_t seconds) {
    const itimerval limit{.it_value = {.tv_sec = seconds}};
    setitimer(ITIMER_VIRTUAL, &limit, nullptr);
  }
};

struct Visitor {
  Link link;
  std::deque<Packet> outbox;
  std::optional<ScreenSize> window;  ///< Set once it is attached.
  Frame shown;
  bool behind = false;

  void post(Packet::Kind kind, std::string_view bytes = {}) {
    do {
      outbox.push_back({kind, std::string(bytes.substr(0, Packet::kMostBytes))});
      bytes.remove_prefix(outbox.back().bytes.size());
    } while (!bytes.empty());
    flush();
  }

  void flush() {
    while (!outbox.empty() && link.trySend(outbox.front())) outbox.pop_front();
  }

  /// One that is slow skips frames, and so holds up nobody.
  [[nodiscard]] bool wantsPaint() const { return window && behind && outbox.empty(); }
};

ScreenSize windowOf(std::string_view text) {
  const std::vector<std::string_view> numbers = split(text, ' ');
  const auto side = [&](size_t index, int unknown) {
    const int64_t number = index < numbers.size() ? toInteger(numbers[index]).value_or(0) : 0;
    return number <= 0 ? unknown
                       : static_cast<int>(std::clamp<int64_t>(number, 2, ScreenSize::kLongestSide));
  };
  return {side(0, ScreenSize().rows), side(1, ScreenSize().columns)};
}

class TerminalServer {
 public:
  TerminalServer() {
    if (winsize size{}; ioctl(kTaskInputDescriptor, TIOCGWINSZ, &size) == 0) {
      screen_.emplace(windowOf(formatted("{} {}", size.ws_row, size.ws_col)));
    }
  }

  /// False once the attempt is over.
  bool step() {
    std::vector<pollfd> sources{
        {signals_.descriptor(), POLLIN, 0},
        {screen_ ? outputSource_ : -1, POLLIN, 0},
        {visitors_.size() < kMostVisitors ? kListenerDescriptor : -1, POLLIN, 0},
        {input_.blockedDescriptor(), POLLOUT, 0}};
    const size_t firstVisitor = sources.size();
    bool paints = false;
    for (const auto& [number, visitor] : visitors_) {
      sources.push_back(
          {number, static_cast<short>(POLLIN | (visitor.outbox.empty() ? 0 : POLLOUT)), 0});
      paints |= visitor.wantsPaint();
    }
    poll(sources.data(), sources.size(),
         pollTimeout(std::min(paints ? nextPaint_ : kNever, input_.deadline())));
    if (sources[0].revents != 0) return false;
    if (sources[1].revents != 0 && screen_ && !takeOutput(*screen_)) return false;
    input_.advance();
    for (size_t index = firstVisitor; index < sources.size(); ++index) {
      if (sources[index].revents != 0) attendTo(sources[index].fd);
    }
    if (sources[2].revents != 0) admitVisitor();
    if (screen_ && now() >= nextPaint_) paint(*screen_);
    return true;
  }

  void saveScreen(const std::string& path) const {
    if (!screen_) return;
    const Fd file = tryOpen(path, O_WRONLY | O_CREAT | O_TRUNC);
    if (file) writeFully(file.get(), screen_->text());
  }

 private:
  /// Brings the screen up to all output that has been saved. False at the end of the output.
  bool takeOutput(VirtualScreen& screen) {
    constexpr int kMostReads = 32;  // For more than the feed holds, and an end in a flood.
    std::array<char, 4096> buffer;
    for (int reads = 0; reads < kMostReads; ++reads) {
      const ssize_t count = isFed_ ? recv(outputSource_, buffer.data(), buffer.size(), MSG_DONTWAIT)
                                   : read(outputSource_, buffer.data(), buffer.size());
      if (count <= 0) return count < 0 && errno == EAGAIN;
      const std::string_view output(buffer.data(), static_cast<size_t>(count));
      if (!isFed_) writeFully(kFeedDescriptor, output);
      const SpinGuard guard;
      input_.add(TaskInput::kNobody, TaskInput::Kind::Bytes, screen.feed(output));
      for (auto& [number, visitor] : visitors_) visitor.behind = true;
    }
    return true;
  }

  void admitVisitor() {
    std::optional<Link> link = Link::accept(kListenerDescriptor);
    if (!link) return;
    const int number = link->descriptor();
    Visitor& visitor = visitors_.emplace(number, Visitor{std::move(*link)}).first->second;
    visitor.post(Packet::Kind::Greeting, std::string{static_cast<char>(Packet::Kind::Paste)});
  }

  void attendTo(int number) {
    Visitor& visitor = visitors_.at(number);
    visitor.flush();
    if (std::optional<Packet> packet = visitor.link.take()) obey(visitor, std::move(*packet));
    if (!visitor.link.ended()) return;
    input_.withdraw(number);
    visitors_.erase(number);
    if (screen_) fitWindows(*screen_);
  }

  void obey(Visitor& visitor, Packet packet) {
    using enum Packet::Kind;
    const int sender = visitor.link.descriptor();
    // The visitor may have seen output, and with it a change of mode, that is still in the feed.
    if (screen_) takeOutput(*screen_);
    if (packet.kind == Input) {
      const auto kind = visitor.window ? TaskInput::Kind::Keyboard : TaskInput::Kind::Bytes;
      return input_.add(sender, kind, std::move(packet.bytes));
    }
    if (packet.kind == Paste)
      return input_.add(sender, TaskInput::Kind::Paste, std::move(packet.bytes));
    if (packet.kind == EndOfInput) return input_.add(sender, TaskInput::Kind::End);
    if (!screen_) return visitor.post(Refused, "it has no terminal");
    if (packet.kind == Key) {
      try {
        input_.add(sender, TaskInput::Kind::Bytes, screen_->bytesOf(parseKeystroke(packet.bytes)));
      } catch (const UsageError& error) {
        visitor.post(Refused, error.what());
      }
    } else if (packet.kind == Look) {
      visitor.post(Text, screen_->text());
      visitor.post(Taken);
    } else if (packet.kind == View) {
      visitor.window = windowOf(packet.bytes);
      visitor.shown = {};
      visitor.behind = true;
      fitWindows(*screen_);
    } else {
      visitor.post(Refused, "it was started by an earlier release of bg");
    }
  }

  /// The screen is as large as fits into every window. When the last one goes, it keeps its size
  /// or grows back to that of the start.
  void fitWindows(VirtualScreen& screen) {
    std::optional<ScreenSize> size;
    for (const auto& [number, visitor] : visitors_) {
      if (!visitor.window) continue;
      const ScreenSize least = size.value_or(*visitor.window);
      size = {std::min(least.rows, visitor.window->rows),
              std::min(least.columns, visitor.window->columns)};
    }
    if (!size) {
      size = {std::max(screen.size().rows, ScreenSize().rows),
              std::max(screen.size().columns, ScreenSize().columns)};
    }
    if (*size == screen.size()) return;
    const winsize window{.ws_row = static_cast<unsigned short>(size->rows),
                         .ws_col = static_cast<unsigned short>(size->columns)};
    ioctl(kTaskInputDescriptor, TIOCSWINSZ, &window);
    screen.resize(*size);
    for (auto& [number, visitor] : visitors_) visitor.behind = true;
  }

  void paint(VirtualScreen& screen) {
    std::optional<Frame> frame;
    for (auto& [number, visitor] : visitors_) {
      if (!visitor.wantsPaint()) continue;
      if (!frame) frame = screen.frame();
      visitor.post(Packet::Kind::Paint, frame->changesFrom(visitor.shown));
      visitor.shown = *frame;
      visitor.behind = false;
      nextPaint_ = now() + kShortestPaint;
    }
  }

  SignalQueue signals_{signalSet({kAttemptOverSignal})};
  bool isFed_ = isSocket(kFeedDescriptor);  ///< Otherwise the output is ours to read and to relay.
  int outputSource_ = isFed_ ? kFeedDescriptor : kTaskInputDescriptor;
  std::optional<VirtualScreen> screen_;
  std::map<int, Visitor> visitors_;  ///< By descriptor.
  TaskInput input_{Fd(kTaskInputDescriptor),
                   [this](int sender, std::string_view refusal) {
                     visitors_.at(sender).post(
                         refusal.empty() ? Packet::Kind::Taken : Packet::Kind::Refused, refusal);
                   },
                   [this] { return screen_ && screen_->wantsBrackets(); }};
  Instant nextPaint_;
};

}  // namespace

void serveTerminal(const Home& home, const std::string& id) {
  home.follow();
  unlink(home.screen(id).c_str());  // An earlier attempt's.
  TerminalServer server;
  while (server.step()) {
  }
  server.saveScreen(home.screen(id));
}

}  // namespace bg
