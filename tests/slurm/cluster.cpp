#include "tests/slurm/cluster.hpp"

#include "store/model/home.hpp"

namespace bg::test {

Cluster::Cluster() {
  const std::string configuration = environmentValue("SLURM_CONF");
  const std::string unshared = environmentValue("BG_TEST_UNSHARED");
  if (unshared.empty()) FAIL("These tests need a cluster of their own. Use ./dev test slurm");
  set("CLUSTER_CONF", configuration);
  set("UNSHARED", unshared);
  set("SLURM_CONF", out("cp $CLUSTER_CONF $SANDBOX/slurm.conf; echo $SANDBOX/slurm.conf"));
  set("BASH_ENV", out("echo \"$SOURCE/tests/slurm/prelude.sh\""));
}

Cluster::~Cluster() {
  CHECK(code(R"sh(export SLURM_CONF=$CLUSTER_CONF
    squeue --noheader --format='%A %Z' | awk -v ours="$SANDBOX/" 'index($2, ours) == 1 { print $1 }' |
      xargs -r scancel)sh") == 0);
}

std::string Cluster::startJob(const std::string& variable, const std::string& arguments) {
  std::string id = start(variable, "--slurm " + arguments);
  out("printed " + id + " ready; eventually is " + id + " phase active");
  return id;
}

std::string Cluster::startHeld(const std::string& variable, const std::string& arguments) {
  return start(variable, "--slurm --slurm-arg --hold " + arguments);
}

}  // namespace bg::test
