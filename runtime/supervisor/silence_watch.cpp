#include "runtime/supervisor/silence_watch.hpp"

#include <sys/syscall.h>

#include <algorithm>

#include "runtime/process/tree.hpp"
#include "store/base/file.hpp"
#include "store/base/format.hpp"
#include "store/base/quantities.hpp"

namespace bg {
namespace {

/// Long enough for a few of the kernel's ticks.
constexpr Millis kSampleTime = 200ms;

bool readsItsInput(const Process& process) {
  return tryReadFile(formatted("/proc/{}/syscall", process.pid))
      .value_or("")
      .starts_with(formatted("{} 0x0 ", SYS_read));
}

}  // namespace

void SilenceWatch::configure(const Recipe& recipe) {
  // Until it was asked for, nobody has watched the output.
  if (!std::exchange(limit_, recipe.alertSilence)) noteActivity();
  takesInput_ = recipe.interactive || recipe.input == Recipe::kPipedInput;
  isLocal_ = !recipe.slurm;
}

void SilenceWatch::setAtWork(bool atWork) {
  if (std::exchange(atWork_, atWork) != atWork) noteActivity();
}

void SilenceWatch::noteActivity() {
  if (!limit_) return;
  since_ = now();
  told_ = false;
  sample_.reset();
}

Instant SilenceWatch::deadline() const {
  if (!limit_ || !atWork_ || told_) return kNever;
  return sample_ ? sample_->next : since_ + *limit_;
}

std::optional<std::string> SilenceWatch::look(std::string_view tail) {
  if (!limit_ || now() < deadline()) return std::nullopt;
  const std::vector<Process> processes = ownDescendants(id_);
  int64_t ticks = 0;
  for (const Process& process : processes) ticks += process.cpuTicks;
  if (!sample_) {
    sample_ = {ticks, now() + kSampleTime};
    return std::nullopt;
  }
  told_ = true;
  // A program that waits in poll() or select() shows that it does only by its prompt.
  const bool prompts = !tail.empty() && !tail.ends_with('\n');
  std::string_view doing = "It uses no CPU.";
  if (!isLocal_) {
    doing = "It runs on the cluster.";
  } else if (ticks != sample_->ticks) {
    doing = "It is using the CPU.";
  } else if (std::ranges::any_of(processes, &Process::stopped)) {
    doing = "It is paused.";
  } else if (takesInput_ && (prompts || std::ranges::any_of(processes, readsItsInput))) {
    doing = "It uses no CPU, and seems to wait for input.";
  }
  return formatted("No output for {}. {}", durationText(*limit_), doing);
}

}  // namespace bg
