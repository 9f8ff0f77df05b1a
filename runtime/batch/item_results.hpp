#pragma once

#include <map>
#include <string>

#include "store/model/item.hpp"
#include "store/tables/results.hpp"

namespace bg {

/// An item's $BG_RESULT_FILE.
std::string itemResultPath(const Home& home, std::string_view batch, int64_t number);

/// Carries the results of a batch's items from their files into the transaction that records their
/// ends.
class ItemResults {
 public:
  /// Makes the folder for the files, without what an interrupted run has left there.
  ItemResults(Home home, std::string batch);
  ItemResults(const ItemResults&) = delete;
  ItemResults& operator=(const ItemResults&) = delete;
  ~ItemResults();

  /// Deletes the file of an item that has ended, and keeps its content if the item completed.
  void take(const Item& item);

  void record(Transaction& transaction) const;
  void recorded() { taken_.clear(); }

  /// The ends must not wait for room for the results.
  void refuseAll(const std::string& cause);

 private:
  Home home_;
  std::string batch_;
  std::map<int64_t, StoredResult> taken_;
};

}  // namespace bg
