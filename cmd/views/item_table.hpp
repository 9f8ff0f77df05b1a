#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cmd/views/csv.hpp"
#include "cmd/views/json.hpp"
#include "store/tables/items.hpp"

namespace bg {

/// A batch's items as rows and columns. What items report is not known beforehand, so the table
/// gains a column whenever it meets a new key.
///
/// A nested key is named "outer.inner". A key whose name is taken gets "params." or "telemetry." in
/// front of it.
class ItemTable {
 public:
  enum class Group { Number, Parameter, Outcome, Reported };

  struct Column {
    std::string name;
    Group group;
  };

  /// The places in columns() of those that every table has.
  enum Fixed : size_t { kNumber, kStatus, kExitCode, kSeconds, kMaxRss };

  /// By the places of columns(), as far as those were known when it was made.
  using Row = std::vector<std::optional<TableCell>>;
  using Visit = std::function<bool(const Item&)>;

  ItemTable(Database& database, BatchLine batches);

  [[nodiscard]] const BatchLine& batches() const { return batches_; }
  /// In the order in which they were met.
  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
  /// Their places, group by group.
  [[nodiscard]] std::vector<size_t> order() const;

  /// The place of a column, by its name in any letter case. A '-' may come first.
  [[nodiscard]] std::optional<size_t> find(std::string_view key) const;

  /// Throws Error once there are more columns than a spreadsheet has.
  Row rowOf(const Item& item);

  /// Visits items until `visit` returns false: in order, or else by the column `sort`, which
  /// descends if it has a '-' in front. Throws UsageError if no item has that column.
  void forEach(const ItemFilter& filter, const std::optional<std::string>& sort,
               const Visit& visit);

  /// The same, but all the columns of those items are known before `begin` is called.
  void forEachOfWhole(const ItemFilter& filter, const std::optional<std::string>& sort,
                      const std::function<void()>& begin, const Visit& visit);

 private:
  size_t placeOf(Group group, const std::string& path);
  void put(Row& row, Group group, const std::string& path, const Json& value);
  void requireColumn(const std::string& key, const ItemFilter& searched);

  Database& database_;
  BatchLine batches_;
  std::optional<size_t> valueColumn_;
  std::vector<Column> columns_;
  std::map<std::pair<Group, std::string>, size_t> placeOfPath_;
  std::map<std::string, size_t, std::less<>> placeOfName_;
};

}  // namespace bg
