#include "runtime/process/descriptors.hpp"

#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <termios.h>
#include <unistd.h>

#include <array>

#include "store/base/error.hpp"

namespace bg {

Pipe makePipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw SystemError("create", "a pipe");
  Pipe pipe{Fd(ends[0]), Fd(ends[1])};
  if (fcntl(ends[0], F_SETFL, O_NONBLOCK) != 0) throw SystemError("set up", "a pipe");
  return pipe;
}

Pipe makePseudoTerminal() {
  Fd master = openFile("/dev/ptmx", O_RDWR | O_NONBLOCK | O_NOCTTY);
  unlockpt(master.get());
  Fd terminal(ioctl(master.get(), TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC));
  termios modes{};
  if (!terminal || tcgetattr(terminal.get(), &modes) != 0) {
    throw SystemError("create", "a pseudo-terminal");
  }
  modes.c_iflag |= IUTF8;  // Backspace erases a whole character.
  tcsetattr(terminal.get(), TCSANOW, &modes);
  const winsize size{.ws_row = 24, .ws_col = 80};
  ioctl(terminal.get(), TIOCSWINSZ, &size);
  return {std::move(master), std::move(terminal)};
}

std::pair<Fd, Fd> makeSocketPair(std::string_view peer) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw SystemError("create a socket for", peer);
  }
  return {Fd(ends[0]), Fd(ends[1])};
}

Fd memoryFile(std::string_view bytes) {
  Fd file(memfd_create("bg", MFD_CLOEXEC));
  if (!file) throw SystemError("create", "a file in memory");
  writeAll(file.get(), bytes, "a file in memory");
  if (lseek(file.get(), 0, SEEK_SET) != 0) throw SystemError("rewind", "a file in memory");
  return file;
}

Fd anyReadable(std::initializer_list<int> sources, std::string_view object) {
  Fd set(epoll_create1(EPOLL_CLOEXEC));
  for (const int source : sources) {
    epoll_event readable{.events = EPOLLIN, .data = {}};
    if (!set || epoll_ctl(set.get(), EPOLL_CTL_ADD, source, &readable) != 0) {
      throw SystemError("watch", object);
    }
  }
  return set;
}

}  // namespace bg
