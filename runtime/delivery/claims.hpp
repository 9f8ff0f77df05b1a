#pragma once

#include <string>
#include <string_view>

#include "store/base/file.hpp"
#include "store/model/alert.hpp"
#include "store/model/home.hpp"

// Every notification goes the same way, whoever carries it: claim, hand over, acknowledge.
//
// A claim is a POSIX lock on one byte of locks/claims, so it costs no write and ends with the
// process that made it. Only the acknowledgement is stored. A carrier that dies before it has
// acknowledged therefore leaves the notification pending, for the next one.

namespace bg {

/// The claims of this process. There can be only one at a time, because POSIX drops all of a
/// process's locks on a file when it closes any descriptor for it. That close also wakes the
/// readers who are blocked on the store, and the locks are gone by then.
class Claims {
 public:
  explicit Claims(const Home& home) : path_(home.claims()) {}

  /// False if another process has the claim. `key` is a task's ID, or the text of an AlertKey.
  bool take(std::string_view key);

  /// Keeps a task's notification from all who take(), also before it ends. Waits and hooks share
  /// the claim, since only the outcome may tell which of them delivers.
  void share(std::string_view id);

  /// Likewise for all of its alerts, those to come too.
  void shareAlerts(std::string_view id);

  void release(std::string_view key);

  /// Keeps from other inboxes all of an owner's notifications with end orders in [first, last]. The
  /// kernel searches a file's locks one by one, but merges neighbours, so these stay cheap in any
  /// number. Call it while holding the claim on each that is pending.
  void holdRun(std::string_view owner, int64_t first, int64_t last);

  /// Whether another process holds such a run. Ask while holding the task's claim.
  [[nodiscard]] bool inOthersRun(std::string_view owner, int64_t endOrder) const;

 private:
  bool lock(std::string_view id, short type);

  std::string path_;
  Fd file_;
};

}  // namespace bg
