#pragma once

#include <optional>
#include <string>

#include "runtime/process/child.hpp"
#include "runtime/slurm/node_reports.hpp"
#include "runtime/slurm/srun.hpp"

namespace bg {

/// An srun or an salloc, as a child that is held at its gate, and what it has said.
class SlurmClient {
 public:
  /// With `splitsErrors`, the command's stderr is passed on to `plan.errors`.
  /// The node's stderr is sifted by `reports`, which must outlive this.
  SlurmClient(ChildPlan plan, bool splitsErrors, NodeReports& reports);

  Child& child() { return *child_; }
  SrunMessages& messages() { return messages_; }
  [[nodiscard]] const SrunMessages& messages() const { return messages_; }

  /// When this is readable, call read(). That goes on after the client's exit.
  [[nodiscard]] int descriptor() const { return news_.get(); }
  void read();

  /// The child has been reaped. Says why it did not become the client, if it did not.
  std::optional<Outcome> exited();
  [[nodiscard]] bool reaped() const { return reaped_; }

  void signal(int number) const;

 private:
  bool readErrors();
  void passOnErrors();

  NodeReports& reports_;
  bool splitsErrors_;
  Pipe messagePipe_ = makePipe();
  Pipe errorPipe_;  ///< The announcement, and then the command's stderr.
  Fd errors_;
  std::string unsentErrors_;
  Fd news_;
  SrunMessages messages_;
  std::optional<Child> child_;
  bool reaped_ = false;
};

}  // namespace bg
