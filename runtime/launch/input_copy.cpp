#include "runtime/launch/input_copy.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "runtime/launch/sandbox.hpp"
#include "store/base/error.hpp"
#include "store/base/file.hpp"
#include "store/model/task.hpp"

namespace bg {
namespace {

std::atomic<const char*> copyToDelete = nullptr;

void deleteCopyAndDie(int number) {
  if (const char* path = copyToDelete) unlink(path);
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void catchEndingSignals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction present {};
    sigaction(number, nullptr, &present);
    if (present.sa_handler == SIG_DFL) std::signal(number, deleteCopyAndDie);
  }
}

}  // namespace

InputCopy::InputCopy(const Home& home, int descriptor, std::string_view name)
    : path_(home.input(randomTaskId()) + '~') {
  constexpr size_t kPiece = size_t{1} << 20;
  refuseFleetingSandbox();
  home.create();
  catchEndingSignals();
  copyToDelete = path_.c_str();
  try {
    const Fd copy = openFile(path_, O_WRONLY | O_CREAT | O_EXCL);
    fchmod(copy.get(), S_IRUSR);  // Or the task could overwrite it, through /dev/stdin.
    for (std::string piece; !(piece = readAll(descriptor, name, kPiece)).empty();) {
      writeAll(copy.get(), piece, path_);
      if (piece.size() < kPiece) break;  // A terminal would wait for a second end of input.
    }
  } catch (const Error&) {
    unlink(path_.c_str());
    copyToDelete = nullptr;
    throw;
  }
}

InputCopy::~InputCopy() {
  unlink(path_.c_str());
  copyToDelete = nullptr;
}

}  // namespace bg
