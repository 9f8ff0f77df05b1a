#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "runtime/batch/lane.hpp"
#include "store/model/item.hpp"
#include "store/sqlite/database.hpp"

namespace bg {

/// A lane, as its runner sees it, and the item that it has been given.
struct Workplace {
  std::optional<Lane> lane;
  std::optional<Item> item;
  Lease lease;
  bool retried = false;              ///< The item's row has yet to say so.
  std::optional<int64_t> stepStart;  ///< On Slurm, when its step began, until that is recorded.
};

/// Those of one batch. A lane's number is its place here, from 1.
class Workplaces {
 public:
  [[nodiscard]] std::deque<Workplace>& all() { return places_; }

  /// Adds an empty one if `number` is the next.
  Workplace& numbered(int64_t number);

  [[nodiscard]] int64_t busy() const;
  [[nodiscard]] std::vector<std::string> slotsInUse() const;

  /// Writes what has happened to the items under way: the retries, and the steps that have started.
  /// Returns how many items it has so marked as running.
  int64_t record(Transaction& transaction, const std::string& batch);

  /// Once that is committed.
  void recorded();

 private:
  std::deque<Workplace> places_;
};

}  // namespace bg
