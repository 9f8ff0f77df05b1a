#pragma once

#include <string>

#include "store/tables/items.hpp"

namespace bg {

/// "41,210/90,000, 3 failed, 12m05s left"; empty unless the task is a batch.
std::string batchProgressText(const Task& task);

/// An item's line in a list, under itemHeading(). It is safe to show on a terminal.
std::string itemLine(const Item& item);
std::string itemHeading();

/// Prints up to `limit` of a batch's items, as a table or as {"items": [...]}.
void printItems(Database& database, const BatchLine& batches, const ItemFilter& filter,
                int64_t limit, bool json);

}  // namespace bg
