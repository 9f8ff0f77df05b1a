#include "runtime/process/brief_run.hpp"

#include "store/base/quantities.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {

BriefRun::BriefRun(ChildPlan plan, Millis timeout)
    : deadline_(now() + timeout), program_(std::move(plan)) {
  // Until its exit and not the end of its output, which a child that it leaves may hold for ever.
  while (!program_.outcome()) {
    step();
    if (!program_.outcome() && now() >= deadline_) {
      program_.kill({Reason::Timeout, "Timed out after " + durationText(timeout)});
    }
  }
}

void BriefRun::step() {
  constexpr size_t kKeptBytes = 16384;
  std::vector<pollfd> sources;
  program_.addSources(sources);
  poll(sources.data(), sources.size(), pollTimeout(deadline_));
  program_.advance(output_);
  if (output_.size() > kKeptBytes) output_.erase(0, output_.size() - kKeptBytes);
}

std::string BriefRun::failure() const {
  constexpr size_t kMostQuoted = 300;
  const std::string_view said = trimmed(output_);
  std::string error = outcome().error.value_or("");
  if (said.empty()) return error;
  return error + ": " + visible(abbreviated(said.substr(said.rfind('\n') + 1), kMostQuoted));
}

void BriefRun::outlastChildren() {
  while (!program_.outputEnded() && now() < deadline_) step();
}

}  // namespace bg
