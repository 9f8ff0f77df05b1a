#pragma once

#include <string>

#include "store/tables/items.hpp"

// The items of a new batch that has no list to read at its launch. For those, see sweep.hpp.

namespace bg {

/// Those of an earlier batch, under their own numbers.
ItemSource itemsOfBatch(std::string id, ItemFilter filter = {});

/// For a batch whose script will give the list.
ItemSource noItemsYet();

}  // namespace bg
