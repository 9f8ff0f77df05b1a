#pragma once

#include "tests/support/sandbox.hpp"

namespace bg::test {

/// A Sandbox whose scripts reach the cluster of cluster.sh, through a copy of its configuration,
/// and have the functions of slurm/prelude.sh. Destruction cancels the jobs that were started from
/// it.
class Cluster : public Sandbox {
 public:
  Cluster();
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  ~Cluster();

  /// As start with --slurm, and then waits until the task has printed "ready".
  std::string startJob(const std::string& variable, const std::string& arguments);

  /// As start with --slurm, for a job that is pending until `release_job`.
  std::string startHeld(const std::string& variable, const std::string& arguments);
};

}  // namespace bg::test
