#pragma once

#include <map>
#include <string>
#include <vector>

#include "runtime/process/child.hpp"
#include "runtime/slurm/call_queue.hpp"

namespace bg {

/// Takes the frames of node_script.hpp out of a node's stderr, and does on this machine what the
/// command would have done here: it runs bg-report with the same words and environment, and writes
/// the file that $BG_RESULT_FILE names. What bg-report says goes to the command's stderr.
class NodeReports {
 public:
  explicit NodeReports(const ChildPlan& command);

  /// Returns the stream without its frames. What may be the start of one is kept back, unless this
  /// piece is the `last`.
  std::string sift(std::string_view piece, bool last = false);

  /// Reports are kept until this is called.
  void allow();
  void childExited(int pid, int waitStatus) { calls_.childExited(pid, waitStatus); }
  [[nodiscard]] bool busy() const { return calls_.busy() || !kept_.empty(); }

  /// Drops the reports that are left, and lets go of the command's stderr.
  void close();

  /// Why the result here is not the one on the node. Empty if it is, or if there is none.
  [[nodiscard]] std::string resultFault() const;

  /// Whether the script's exit code stands for the command's death by a signal.
  [[nodiscard]] bool signaled() const { return signaled_; }

 private:
  void takeFrame(std::string_view kind, std::string_view rest);
  void takeResult(std::string_view kind, std::string_view rest);
  void report(std::string words);

  Environment environment_;
  Fd errors_;
  std::string unsifted_;
  std::map<std::string, std::string> unfinished_;  ///< Words, by the pid that is sending them.
  std::vector<std::string> kept_;
  bool allowed_ = false;
  bool signaled_ = false;
  CallQueue calls_;
  Fd result_;
  int64_t resultOwed_ = 0;  ///< In bytes.
  std::string resultError_;
};

}  // namespace bg
