#include "runtime/supervisor/launch_input.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "store/base/error.hpp"
#include "store/model/piped_input.hpp"

namespace bg {

LaunchInput::LaunchInput(const Assignment& assignment, Handoff& launcher)
    : home_(assignment.home), id_(assignment.id), name_(assignment.recipe.input) {
  if (!assignment.inputFollows) return;
  given_ = launcher.receiveDescriptor();
  if (name_ != Recipe::kPipedInput) return;
  own_ = makePipe();
  fcntl(own_.reader.get(), F_SETFL, 0);
}

void LaunchInput::connect(const Recipe& recipe, ChildPlan& command) const {
  if (recipe.input == Recipe::kPipedInput) {
    // There is none under a later supervisor, for a pipe that was empty.
    command.input = own_.reader.get();
  } else if (given_ && recipe.input == name_ && name_ != Recipe::kStoredInput) {
    command.inputPath = formatted("/proc/{}/fd/{}", getpid(), given_.get());
  }
}

pollfd LaunchInput::source() const {
  if (!own_.writer) return {-1, 0, 0};
  return ownIsFull_ ? pollfd{own_.writer.get(), POLLOUT, 0} : pollfd{given_.get(), POLLIN, 0};
}

void LaunchInput::relay() {
  const ssize_t count =
      splice(given_.get(), nullptr, own_.writer.get(), nullptr, size_t{1} << 20, SPLICE_F_NONBLOCK);
  // The side that was polled is ready, so it is the other one that would block.
  if (count < 0 && errno == EAGAIN) ownIsFull_ = !ownIsFull_;
  if (count > 0) relayed_ += count;
  if (count != 0) return;
  own_.writer.close();
  given_.close();
  if (relayed_ == 0) releaseFromPipe(home_, id_);
}

bool LaunchInput::spent() const {
  int unread = 0;
  return relayed_ > 0 && (ioctl(own_.reader.get(), FIONREAD, &unread) != 0 || unread < relayed_);
}

void LaunchInput::close(const Outcome& outcome) {
  if (own_.writer && relayed_ == 0) relay();  // It may have ended only just now.
  if (own_.reader && outcome.status() == Status::Completed && !spent()) releaseFromPipe(home_, id_);
  given_.close();
  own_ = {};
}

}  // namespace bg
