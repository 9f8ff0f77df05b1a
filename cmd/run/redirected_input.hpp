#pragma once

#include <optional>
#include <string>

// Telling `bg-run cmd <file` and `producer | bg-run cmd` from input that bg-run has merely
// inherited, such as the lines of the loop that it runs in.

namespace bg {

struct RedirectedInput {
  bool isPipe = false;
  std::optional<std::string> path;  ///< Of a file that has one, if all of it is to be read.
};

/// What standard input is, if it is a file or a pipe that was given to this process itself. Nothing
/// for any other, and for one that is known to be empty.
std::optional<RedirectedInput> findRedirectedInput();

}  // namespace bg
