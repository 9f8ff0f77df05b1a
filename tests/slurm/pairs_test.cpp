#include "tests/pairs/pairs.hpp"
#include "tests/slurm/cluster.hpp"

namespace bg::test {

// --slurm-arg needs --slurm, and so stands for both.
TEST_CASE_METHOD(Cluster, "every option has its effect on a cluster, or is refused by name") {
  checkPairs(*this, localOptions(), {"slurm-arg"}, false);
  checkPairs(*this, {"slurm"}, {});
  checkPairs(*this, {"slurm-arg"}, {"each", "pty", "rerun", "queue", "restart", "durable"});
}

}  // namespace bg::test
