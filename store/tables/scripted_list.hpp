#pragma once

#include <string>
#include <vector>

#include "store/model/item.hpp"
#include "store/model/recipe.hpp"
#include "store/sqlite/database.hpp"

// The list of a batch with --each-from. Its row counts no items until the whole list is stored, so
// whatever `items` holds before that is to be discarded.

namespace bg {

/// Whether the script has yet to give the list. A resumed batch has its items from its predecessor.
bool awaitsList(const Task& batch, const Recipe& recipe);

/// Makes the stored items the batch's list. False if the batch is being stopped, or has ended.
bool recordList(Database& database, std::string_view id, int64_t total,
                const std::vector<std::string>& parameters, int64_t bytesUnsaved);

/// Leaves the cause for settleItems, which makes it the batch's error.
void recordListFault(Database& database, std::string_view id, std::string_view cause);

}  // namespace bg
