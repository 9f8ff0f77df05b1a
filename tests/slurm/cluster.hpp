#pragma once

#include "tests/support/sandbox.hpp"

namespace bg::test {

/// A Sandbox whose scripts reach the cluster of cluster.sh, through a copy of its configuration,
/// and have the functions of slurm/prelude.sh. Destruction cancels the jobs that were started from
/// it.
///
/// This cluster lists a job's processes, and then signals them one by one, children first. So a
/// job's shell may see its child die before its own signal comes. It must then neither exit, nor
/// start a lasting child, which no signal would reach and which would keep the job's output open.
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
