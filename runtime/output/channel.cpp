#include "runtime/output/channel.hpp"

#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include <array>

#include "store/base/error.hpp"

namespace bg {
namespace {

constexpr size_t kDefaultPipeBytes = size_t{64} * 1024;
constexpr size_t kWidePipeBytes = size_t{256} * 1024;
constexpr size_t kLargestPipeBytes = size_t{1024} * 1024;  // To which a command may widen it.

Pipe makeTerminal() {
  // It controls no session: if it did, the command's exit would hang up the children that it left.
  Pipe ends = makePseudoTerminal();
  termios modes{};
  tcgetattr(ends.writer.get(), &modes);
  modes.c_oflag &= ~tcflag_t{OPOST};  // Keeps "\n" from becoming "\r\n".
  tcsetattr(ends.writer.get(), TCSANOW, &modes);
  return ends;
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
  for (size_t moved = 0; ourEnd_ && moved <= kLargestPipeBytes;) {
    const ssize_t count = relayPiece(writer);
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) return;
    if (count <= 0) return ourEnd_.close();  // A terminal ends with EIO.
    moved += static_cast<size_t>(count);
    // Pipe memory is limited for each user, so only a flood gets more of it.
    if (moved >= kDefaultPipeBytes && pipeInode_ && !staging_.reader) widen();
  }
}

ssize_t OutputChannel::relayPiece(OutputWriter& writer) {
  // Static and untouched, so that a quiet task's supervisor does not pay for these pages.
  static std::array<char, kWidePipeBytes> buffer;
  const auto copyFrom = [&writer](const Fd& source) {
    const ssize_t count = read(source.get(), buffer.data(), buffer.size());
    if (count > 0) writer.append({buffer.data(), static_cast<size_t>(count)});
    return count;
  };
  if (!staging_.reader) return copyFrom(ourEnd_);

  // A splice into a file locks its pipe for the whole copy. Passing the pages on to a second pipe
  // first takes no copy, and lets the command go on writing meanwhile.
  const ssize_t count = splice(ourEnd_.get(), nullptr, staging_.writer.get(), nullptr,
                               kWidePipeBytes, SPLICE_F_NONBLOCK);
  if (count > 0 && writer.appendFromPipe(staging_.reader.get(), static_cast<size_t>(count)) > 0) {
    while (copyFrom(staging_.reader) > 0) {
    }
  }
  return count;
}

void OutputChannel::widen() {
  try {
    staging_ = makePipe();
  } catch (const SystemError&) {
    return;  // Out of descriptors: plain reads still relay everything.
  }
  for (const Fd* pipe : {&ourEnd_, &staging_.reader})
    fcntl(pipe->get(), F_SETPIPE_SZ, kWidePipeBytes);
}

}  // namespace bg
