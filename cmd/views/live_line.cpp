#include "cmd/views/live_line.hpp"

#include <unistd.h>

#include "cmd/views/task_text.hpp"
#include "store/base/file.hpp"

namespace bg {

bool LiveLine::possible() {
  // A terminal that is not our controlling one has no foreground to keep out of.
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return isatty(STDERR_FILENO) != 0 && environmentValue("TERM") != "dumb" &&
         (foreground <= 0 || foreground == getpgrp());
}

void LiveLine::show(const std::string& text) {
  if (text == shown_) return;
  shown_ = text;
  // The last column stays free, since filling it makes some terminals wrap.
  writeFully(STDERR_FILENO, '\r' + clipped(text, terminalWidth(STDERR_FILENO) - 1) + "\033[K");
}

}  // namespace bg
