#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cmd/views/item_table.hpp"

namespace bg {

/// Items as aligned lines, which are safe to show on a terminal.
class ItemLayout {
 public:
  /// Fits the columns to `sample`. With a `width`, it cuts long texts and leaves out the columns
  /// that have no room, but never that of `sort`.
  ItemLayout(ItemTable& table, const std::vector<Item>& sample, size_t width,
             const std::optional<std::string>& sort);

  [[nodiscard]] std::string heading() const;

  /// A key that the sample lacked comes last, as KEY=VALUE.
  [[nodiscard]] std::string line(const Item& item) const;

  /// "3 more columns: a, b, c", or nothing.
  [[nodiscard]] std::string leftOutText() const;

 private:
  struct Shown {
    size_t place;
    size_t width;
  };

  [[nodiscard]] std::string textOf(const ItemTable::Row& row, size_t place) const;

  ItemTable& table_;
  size_t longestText_ = std::string::npos;
  size_t known_ = 0;
  std::vector<Shown> shown_;
  std::vector<std::string> leftOut_;
};

}  // namespace bg
