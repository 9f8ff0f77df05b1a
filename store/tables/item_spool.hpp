#pragma once

#include <functional>
#include <string>
#include <variant>

#include "store/model/item.hpp"
#include "store/sqlite/database.hpp"

namespace bg {

/// Copies of any number of items, to be read back in another order. They take a fixed amount of
/// memory, and the rest goes to a temporary file. A connection has one spool at a time.
class ItemSpool {
 public:
  using Key = std::variant<std::monostate, int64_t, double, std::string>;

  explicit ItemSpool(Database& database);
  ItemSpool(const ItemSpool&) = delete;
  ItemSpool& operator=(const ItemSpool&) = delete;
  ~ItemSpool();

  /// Keeps all but the item's place in the output.
  void add(const Item& item, const Key& key);

  /// Until `visit` returns false. In either direction numbers come first, then texts, then the
  /// items without a key, and equals are in the order of their numbers.
  void forEach(bool descending, const std::function<bool(const Item&)>& visit);

 private:
  Database& database_;
};

}  // namespace bg
