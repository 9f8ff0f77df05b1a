#pragma once

#include "runtime/supervisor/attempt.hpp"
#include "runtime/supervisor/side_script.hpp"

namespace bg {

/// Asks one attempt to end in the way that its recipe names: by its script or, if that fails or
/// there is none, by its signal. Once the command has ended, what is left of it gets TERM.
class PoliteStop {
 public:
  PoliteStop(const Assignment& assignment, const Home& home, Attempt& attempt);

  /// Reports every reaped child, after the attempt has heard of it.
  void reaped(int pid, int waitStatus);

 private:
  void scriptFailed(const std::string& cause);
  void signal(int number);

  const Assignment& assignment_;
  const Home& home_;
  Attempt& attempt_;
  std::optional<SideScript> script_;
  bool termSent_ = false;
};

}  // namespace bg
