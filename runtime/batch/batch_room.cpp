#include "runtime/batch/batch_room.hpp"

#include <unistd.h>

#include <utility>

namespace bg {

void BatchRoom::replaceIfFull() {
  if (full_ && !std::exchange(awaitsNext_, true)) writeAll(STDIN_FILENO, "\n", "its supervisor");
}

int BatchRoom::descriptor() const {
  return awaitsNext_ ? STDIN_FILENO : -1;
}

void BatchRoom::takeNext() {
  allocation_ = backend_.allocation();
  full_ = awaitsNext_ = false;
}

}  // namespace bg
