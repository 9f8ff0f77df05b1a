#pragma once

#include <string>

#include "store/tables/items.hpp"

namespace bg {

/// "41,210/90,000, 3 failed, 12m05s left"; empty unless the task is a batch.
std::string batchProgressText(const Task& task);

struct ItemListing {
  enum class Format { Aligned, Object, Csv };

  Format format = Format::Aligned;
  ItemFilter filter;
  std::optional<std::string> sort;  ///< As ItemTable takes it.
  int64_t limit = INT64_MAX;
};

/// Prints a batch's items as a table, as {"items": [...]} or as CSV.
void printItems(Database& database, const BatchLine& batches, const ItemListing& listing);

}  // namespace bg
