#pragma once

namespace bg {

/// For a process that works in short bursts while others wait for it. From Linux 6.12 on it then
/// gets a busy CPU sooner, though no larger share of it. Its children are scheduled as before.
void preferShortTimeSlices();

}  // namespace bg
