#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cmd/top/item_tail.hpp"
#include "cmd/top/screen.hpp"
#include "cmd/views/item_table.hpp"
#include "store/model/item.hpp"
#include "store/sqlite/database.hpp"

namespace bg {

/// A window on a batch's items, with one of them selected. Unless they are sorted, it reads only
/// those that it shows.
class ItemBrowser {
 public:
  ItemBrowser(Database& database, const std::string& id)
      : database_(database), id_(id), table_(database, {{id}}) {}

  /// Reads up to `height` items again. The selection stays on its item, or else goes to the next.
  void reload(size_t height);

  /// False for a key that is not one of its own.
  bool press(const Key& key);

  [[nodiscard]] const std::string& batchId() const { return id_; }
  [[nodiscard]] const std::vector<Item>& items() const { return items_; }
  [[nodiscard]] int64_t selectedNumber() const { return selected_; }

  /// That of the selected item of `batch`.
  OutputFile selectedOutput(const Task& batch);

  /// The status that the list is narrowed to, if any.
  [[nodiscard]] const std::optional<std::string>& status() const { return status_; }

  [[nodiscard]] ItemTable& table() { return table_; }
  /// As ItemTable takes it.
  [[nodiscard]] const std::optional<std::string>& sort() const { return sort_; }

 private:
  void sortByNextColumn();
  void sortItems();
  void reloadSorted();
  void moveBy(int64_t steps);
  [[nodiscard]] std::optional<int64_t> step(int64_t from, int64_t steps) const;

  Database& database_;
  std::string id_;
  ItemTable table_;
  std::optional<std::string> status_;
  std::optional<std::string> sort_;
  std::vector<int32_t> sorted_;  ///< The numbers of the items, while there is a `sort_`.
  Instant sortDue_;
  int64_t firstSorted_ = 0;
  std::vector<Item> items_;
  std::optional<ItemTail> tail_;
  size_t height_ = 1;
  int64_t first_ = 0;
  int64_t selected_ = 0;
};

}  // namespace bg
