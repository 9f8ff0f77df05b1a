#include "runtime/screen/server.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/time.h>
#include <unistd.h>

#include <array>
#include <map>

#include "runtime/process/signals.hpp"
#include "runtime/screen/task_input.hpp"
#include "runtime/screen/virtual_screen.hpp"
#include "runtime/terminal/link.hpp"
#include "runtime/terminal/task_terminal.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"

namespace bg {
namespace {

constexpr Millis kShortestPaint = 16ms;
constexpr size_t kMostVisitors = 200;  // More wait their turn, so that descriptors never run out.

/// Kills this process if libvterm spins, as it does on some output. A stop costs no CPU time.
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
    return number <= 0 ? unknown : static_cast<int>(std::clamp<int64_t>(number, 2, 1000));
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
    const int wanted = (screen_ ? POLLIN : 0) | (input_.waiting() ? POLLOUT : 0);
    std::vector<pollfd> sources{
        {signals_.descriptor(), POLLIN, 0},
        {wanted != 0 ? input_.descriptor() : -1, static_cast<short>(wanted), 0},
        {visitors_.size() < kMostVisitors ? kListenerDescriptor : -1, POLLIN, 0}};
    const size_t firstVisitor = sources.size();
    bool paints = false;
    for (const auto& [number, visitor] : visitors_) {
      sources.push_back(
          {number, static_cast<short>(POLLIN | (visitor.outbox.empty() ? 0 : POLLOUT)), 0});
      paints |= visitor.wantsPaint();
    }
    poll(sources.data(), sources.size(), pollTimeout(paints ? nextPaint_ : kNever));
    if (sources[0].revents != 0) return false;
    if (sources[1].revents != 0 && screen_ && !relayOutput(*screen_)) return false;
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
  /// False when no process holds the terminal any more.
  bool relayOutput(VirtualScreen& screen) {
    // A terminal gives 4 KiB at a time. Several are joined, to wake the supervisor less often.
    std::array<char, size_t{32} * 1024> buffer;
    size_t filled = 0;
    ssize_t count = 1;
    while (count > 0 && filled < buffer.size()) {
      count = read(input_.descriptor(), buffer.data() + filled, buffer.size() - filled);
      if (count > 0) filled += static_cast<size_t>(count);
    }
    const bool goesOn = count > 0 || (count < 0 && errno == EAGAIN);
    // Relayed first, so that output which libvterm dies of is not lost.
    writeFully(kRelayDescriptor, {buffer.data(), filled});
    const SpinGuard guard;
    input_.add(TaskInput::kNobody, screen.feed({buffer.data(), filled}));
    for (auto& [number, visitor] : visitors_) visitor.behind |= filled > 0;
    return goesOn;
  }

  void admitVisitor() {
    std::optional<Link> link = Link::accept(kListenerDescriptor);
    if (!link) return;
    const int number = link->descriptor();
    visitors_.emplace(number, Visitor{std::move(*link)}).first->second.post(Packet::Kind::Greeting);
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
    if (packet.kind == Input) return input_.add(sender, std::move(packet.bytes));
    if (packet.kind == EndOfInput) return input_.addEnd(sender);
    if (!screen_) return visitor.post(Refused, "it has no terminal");
    if (packet.kind == Key) {
      try {
        input_.add(sender, screen_->bytesOf(parseKeystroke(packet.bytes)));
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

  /// The screen is as large as fits into every window, and keeps its size when the last one goes.
  void fitWindows(VirtualScreen& screen) {
    std::optional<ScreenSize> size;
    for (const auto& [number, visitor] : visitors_) {
      if (!visitor.window) continue;
      const ScreenSize least = size.value_or(*visitor.window);
      size = {std::min(least.rows, visitor.window->rows),
              std::min(least.columns, visitor.window->columns)};
    }
    if (!size || *size == screen.size()) return;
    const winsize window{.ws_row = static_cast<unsigned short>(size->rows),
                         .ws_col = static_cast<unsigned short>(size->columns)};
    ioctl(input_.descriptor(), TIOCSWINSZ, &window);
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
  std::optional<VirtualScreen> screen_;
  std::map<int, Visitor> visitors_;  ///< By descriptor.
  TaskInput input_{Fd(kTaskInputDescriptor), isatty(kTaskInputDescriptor) != 0,
                   [this](int sender, std::string_view refusal) {
                     visitors_.at(sender).post(
                         refusal.empty() ? Packet::Kind::Taken : Packet::Kind::Refused, refusal);
                   }};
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
