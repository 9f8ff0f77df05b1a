#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cmd/top/item_tail.hpp"
#include "cmd/top/screen.hpp"
#include "store/model/item.hpp"
#include "store/sqlite/database.hpp"

namespace bg {

/// A window on a batch's items, with one of them selected. It reads only those that it shows.
class ItemBrowser {
 public:
  ItemBrowser(Database& database, std::string id) : database_(database), id_(std::move(id)) {}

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

 private:
  [[nodiscard]] std::optional<int64_t> step(int64_t from, int64_t steps) const;

  Database& database_;
  std::string id_;
  std::optional<std::string> status_;
  std::vector<Item> items_;
  std::optional<ItemTail> tail_;
  size_t height_ = 1;
  int64_t first_ = 0;
  int64_t selected_ = 0;
};

}  // namespace bg
