#include "runtime/output_channel.hpp"

#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include <array>

#include "runtime/child.hpp"
#include "store/error.hpp"

namespace bg {
namespace {

constexpr size_t kDefaultPipeBytes = size_t{64} * 1024;
constexpr size_t kWidePipeBytes = size_t{1024} * 1024;

Pipe makeTerminal() {
  Fd master = openFile("/dev/ptmx", O_RDWR | O_NONBLOCK);
  unlockpt(master.get());
  // It controls no session: if it did, the command's exit would hang up the children that it left.
  Fd terminal(ioctl(master.get(), TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC));
  termios modes{};
  if (!terminal || tcgetattr(terminal.get(), &modes) != 0) {
    throw SystemError("create", "a pseudo-terminal");
  }
  modes.c_oflag &= ~tcflag_t{OPOST};  // Keeps "\n" from becoming "\r\n".
  tcsetattr(terminal.get(), TCSANOW, &modes);
  const winsize size{.ws_row = 24, .ws_col = 80};
  ioctl(terminal.get(), TIOCSWINSZ, &size);
  return {std::move(master), std::move(terminal)};
}

}  // namespace

OutputChannel::OutputChannel(bool terminal) {
  Pipe ends = terminal ? makeTerminal() : makePipe();
  ourEnd_ = std::move(ends.reader);
  commandEnd_ = std::move(ends.writer);
  struct stat facts {};
  if (!terminal && fstat(ourEnd_.get(), &facts) == 0) pipeInode_ = facts.st_ino;
}

void OutputChannel::relayTo(OutputWriter& writer) {
  // Static and untouched, so that a quiet task's supervisor does not pay for these pages.
  static std::array<char, 4 * kDefaultPipeBytes> buffer;
  for (size_t moved = 0; ourEnd_ && moved <= kWidePipeBytes;) {
    const ssize_t count = read(ourEnd_.get(), buffer.data(), buffer.size());
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) return;
    if (count <= 0) return ourEnd_.close();  // A terminal ends with EIO.
    const auto size = static_cast<size_t>(count);
    // Only a task that fills its pipe gets a wide one: pipe memory is limited for each user.
    if (size >= kDefaultPipeBytes && !std::exchange(widened_, true)) {
      fcntl(ourEnd_.get(), F_SETPIPE_SZ, kWidePipeBytes);
    }
    writer.append({buffer.data(), size});
    moved += size;
  }
}

void OutputChannel::finish(OutputWriter& writer) {
  relayTo(writer);
  ourEnd_.close();
}

}  // namespace bg
