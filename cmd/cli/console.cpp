#include "cmd/cli/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>
#include <cstdlib>

#include "runtime/wait/events.hpp"
#include "store/base/error.hpp"

namespace bg {
namespace {

constexpr size_t kBufferBytes = size_t{32} * 1024;

std::string buffered;
std::string_view programName = "bg";

void writeOutput(std::string_view bytes) {
  if (writeFully(STDOUT_FILENO, bytes) == bytes.size()) return;
  if (errno == EPIPE) throw ReaderGone{};
  throw SystemError("write to", "standard output");
}

}  // namespace

void print(std::string_view bytes) {
  if (buffered.size() + bytes.size() > kBufferBytes) flushOutput();
  if (bytes.size() > kBufferBytes) return writeOutput(bytes);
  buffered += bytes;
}

void printLine(std::string_view text) {
  print(text);
  print("\n");
}

void flushOutput() {
  writeOutput(std::exchange(buffered, {}));
}

void exitAtOnce(int code) {
  flushOutput();
  std::exit(code);
}

void setProgramName(std::string_view name) {
  programName = name;
}

void warn(std::string_view message) {
  remark(formatted("{}: {}\n", programName, message));
}

void remark(std::string_view text) {
  flushOutput();
  writeFully(STDERR_FILENO, text);
}

size_t terminalWidth(int descriptor) {
  constexpr size_t kUsualWidth = 80;
  winsize size{};
  if (ioctl(descriptor, TIOCGWINSZ, &size) != 0) return 0;
  return size.ws_col > 0 ? size.ws_col : kUsualWidth;
}

bool wantsColour(int descriptor) {
  return isatty(descriptor) != 0 && environmentValue("NO_COLOR").empty() &&
         environmentValue("TERM") != "dumb";
}

std::string painted(std::string_view text, Colour colour) {
  static const bool enabled = wantsColour(STDOUT_FILENO);
  if (!enabled || colour == Colour::None) return std::string(text);
  return formatted("\033[{}m{}\033[0m", static_cast<int>(colour), text);
}

}  // namespace bg
