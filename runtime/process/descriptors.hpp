#pragma once

#include <initializer_list>
#include <string_view>
#include <utility>

#include "store/base/file.hpp"

// The kernel objects that join processes. Each is close-on-exec, and throws SystemError if it
// cannot be made.

namespace bg {

struct Pipe {
  Fd reader;  ///< Does not block.
  Fd writer;
};

Pipe makePipe();

/// One of 80 by 24 that controls no session. Its master is the reader.
Pipe makePseudoTerminal();

/// The two ends of a stream socket, for talking to `peer`.
std::pair<Fd, Fd> makeSocketPair(std::string_view peer);

/// A file in memory that holds `bytes`, positioned at its start.
Fd memoryFile(std::string_view bytes);

/// One descriptor that is readable whenever any of `sources`, which belong to `object`, is.
Fd anyReadable(std::initializer_list<int> sources, std::string_view object);

}  // namespace bg
