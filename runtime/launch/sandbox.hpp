#pragma once

namespace bg {

/// Throws Error in an agent's sandbox that ends with the shell call, and takes every process with
/// it. Outside that agent's shell it makes no system call.
void refuseFleetingSandbox();

}  // namespace bg
