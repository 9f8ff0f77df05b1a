#pragma once

#include "tests/support/sandbox.hpp"

namespace bg::test {

/// A sandbox whose scripts also have the functions of faults.sh.
class Faulty : public Sandbox {
 public:
  Faulty() {
    out("echo 'source $SOURCE/tests/support/prelude.sh; source $SOURCE/tests/faults/faults.sh' "
        ">~/env");
    set("BASH_ENV", out("echo ~/env"));
  }

  bool canTrace() { return code("strace -o /dev/null true") == 0; }
};

}  // namespace bg::test
