#include "runtime/batch/start_notice.hpp"

#include "store/base/error.hpp"

namespace bg {

pollfd StartNotice::update(const Attempt* attempt) {
  if (attempt != nullptr && attempt->state().started) send();
  if (attempt != nullptr && state_ == State::Recorded) attempt->execution().noteStartRecorded();
  return {state_ == State::Sent ? link_.descriptor() : -1, POLLIN, 0};
}

void StartNotice::send() {
  if (state_ != State::Unsent) return;
  link_.send(LanePacket::Started, {});
  state_ = State::Sent;
}

void StartNotice::takeAnswer() {
  if (!link_.receive()) throw Error("its runner has gone");
  state_ = State::Recorded;
}

bool StartNotice::conclude(const Outcome& outcome, bool foundJobFull) {
  const bool counts =
      !foundJobFull && (state_ != State::Unsent || outcome.status() != Status::Killed);
  if (counts) send();
  if (state_ == State::Sent) takeAnswer();
  return counts;
}

}  // namespace bg
