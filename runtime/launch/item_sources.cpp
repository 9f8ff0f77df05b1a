#include "runtime/launch/item_sources.hpp"

namespace bg {

ItemSource noItemsYet() {
  return [](Database&) { return std::vector<Item>(); };
}

ItemSource itemsOfBatch(std::string id, ItemFilter filter) {
  return [id = std::move(id), filter = std::move(filter)](Database& database) mutable {
    std::vector<Item> page = readIntactItems(database, id, filter);
    if (!page.empty()) filter.after = page.back().number;
    return page;
  };
}

}  // namespace bg
