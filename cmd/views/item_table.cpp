#include "cmd/views/item_table.hpp"

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>
#include <numeric>

#include "runtime/delivery/exact_json.hpp"
#include "store/base/error.hpp"
#include "store/base/spelling.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/tables/item_spool.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

constexpr size_t kMostTableColumns = 16'384;

/// Joins the keys of a path, so that {"a": {"b": 1}} and {"a.b": 1} stay apart.
constexpr char kPathStep = '\0';

std::optional<double> realNumberOf(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

/// A parameter is text, and counts as a number if it is written as one. 007 is not, and neither are
/// more digits than a spreadsheet keeps.
TableCell parameterCell(std::string text) {
  constexpr size_t kMostDigits = 15;
  const std::string_view digits = std::string_view(text).substr(text.starts_with('-') ? 1 : 0);
  const size_t whole = std::min(digits.find_first_not_of("0123456789"), digits.size());
  const bool isNumber = (whole > 0 || digits.starts_with('.')) && whole <= kMostDigits &&
                        (whole < 2 || digits[0] != '0') && realNumberOf(digits);
  return {std::move(text), isNumber};
}

/// Text that reads as a number sorts as one, so that 009 comes before 10.
ItemSpool::Key sortKeyOf(const ItemTable::Row& row, std::optional<size_t> place) {
  if (!place || *place >= row.size()) return {};
  const std::optional<TableCell>& cell = row[*place];
  if (!cell || cell->text.empty()) return {};
  if (const std::optional<int64_t> integer = toInteger(cell->text)) return *integer;
  const std::optional<double> real = realNumberOf(cell->text);
  if (real && !std::isnan(*real)) return *real;
  return cell->text;
}

}  // namespace

ItemTable::ItemTable(Database& database, BatchLine batches)
    : database_(database), batches_(std::move(batches)) {
  placeOf(Group::Number, "n");
  for (const char* name : {"status", "exit_code", "seconds", "max_rss_kib"})
    placeOf(Group::Outcome, name);
  const Recipe recipe = findRecipe(database, batches_.ids.front()).value_or(Recipe{});
  if (!recipe.listHasColumns && !recipe.gridsOnly) {
    valueColumn_ = placeOf(Group::Parameter, "item");
    placeOfPath_.erase({Group::Parameter, "item"});  // A parameter of that name is another column.
  }
  for (const std::string& name : recipe.parameters) placeOf(Group::Parameter, name);
}

size_t ItemTable::placeOf(Group group, const std::string& path) {
  const auto [known, isNew] = placeOfPath_.try_emplace({group, path}, columns_.size());
  if (!isNew) return known->second;
  if (columns_.size() == kMostTableColumns) {
    placeOfPath_.erase(known);
    throw Error(
        formatted("Cannot make a table of {}: its items report more than {} different "
                  "keys. Use --json",
                  batches_.ids.back(), kMostTableColumns));
  }
  std::string name = path;
  std::ranges::replace(name, kPathStep, '.');
  while (name.empty() || !placeOfName_.try_emplace(name, columns_.size()).second)
    name.insert(0, group == Group::Parameter ? "params." : "telemetry.");
  columns_.push_back({std::move(name), group});
  return known->second;
}

std::vector<size_t> ItemTable::order() const {
  std::vector<size_t> places(columns_.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::sort(places, {},
                    [this](size_t place) { return std::pair(columns_[place].group, place); });
  return places;
}

std::optional<size_t> ItemTable::find(std::string_view key) const {
  if (key.starts_with('-')) key.remove_prefix(1);
  if (const auto exact = placeOfName_.find(key); exact != placeOfName_.end()) return exact->second;
  const std::string wanted = lowerCase(key);
  for (size_t place = 0; place < columns_.size(); ++place) {
    if (lowerCase(columns_[place].name) == wanted) return place;
  }
  return std::nullopt;
}

void ItemTable::put(Row& row, Group group, const std::string& path, const Json& value) {
  if (value.is_null()) return;
  if (value.is_object()) {
    for (const auto& [key, member] : value.get_ref<const Json::object_t&>())
      put(row, group, (path + kPathStep).append(key), member);
    return;
  }
  const size_t place = placeOf(group, path);
  row.resize(columns_.size());
  if (!value.is_string()) {
    row[place] = {jsonText(value), value.is_number() || value.is_binary()};
  } else if (group == Group::Parameter) {
    row[place] = parameterCell(value.get<std::string>());
  } else {
    row[place] = {value.get<std::string>()};
  }
}

ItemTable::Row ItemTable::rowOf(const Item& item) {
  Row row(columns_.size());
  row[kNumber] = {std::to_string(item.number), true};
  row[kStatus] = {std::string(item.statusName())};
  if (item.exitCode) row[kExitCode] = {std::to_string(*item.exitCode), true};
  if (item.startTime) {
    const int64_t millis =
        std::max<int64_t>(0, item.endTime.value_or(unixMillis()) - *item.startTime);
    row[kSeconds] = {formatted("{}.{:03}", millis / 1000, millis % 1000), true};
  }
  if (item.maxRssKib) row[kMaxRss] = {std::to_string(*item.maxRssKib), true};
  if (valueColumn_) row[*valueColumn_] = parameterCell(item.value);
  const auto putAll = [&](Group group, const std::optional<std::string>& text) {
    const Json object = text ? parseExactJson<Json>(*text) : Json();
    if (!object.is_object()) return;
    for (const auto& [key, value] : object.get_ref<const Json::object_t&>())
      put(row, group, key, value);
  };
  putAll(Group::Parameter, item.paramsJson);
  putAll(Group::Reported, item.telemetryJson);
  return row;
}

void ItemTable::requireColumn(const std::string& key, const ItemFilter& searched) {
  if (find(key)) return;
  // That none of the failed items has a loss is no mistake.
  ItemTable whole = *this;
  if (!searched.statuses.empty()) {
    forEachItem(database_, batches_, {}, [&](const Item& item) {
      whole.rowOf(item);
      return !whole.find(key);
    });
    if (whole.find(key)) return;
  }
  constexpr size_t kLongestList = 300;
  std::vector<std::string> names;
  for (const size_t place : whole.order()) names.push_back(visible(whole.columns_[place].name));
  const std::string typed = key.substr(key.starts_with('-') ? 1 : 0);
  throw UsageError(formatted("Cannot sort by '{}': no item has it. The columns are: {}{}",
                             visible(typed), abbreviated(joined(names, ", "), kLongestList),
                             didYouMean(typed, names)));
}

void ItemTable::forEach(const ItemFilter& filter, const std::optional<std::string>& sort,
                        const Visit& visit) {
  if (!sort) return forEachItem(database_, batches_, filter, visit);
  forEachOfWhole(
      filter, sort, [] {}, visit);
}

void ItemTable::forEachOfWhole(const ItemFilter& filter, const std::optional<std::string>& sort,
                               const std::function<void()>& begin, const Visit& visit) {
  // While a batch runs, a second reading could meet a key that the first did not.
  std::optional<ItemSpool> spool;
  if (sort || batches_.running) spool.emplace(database_);
  std::optional<size_t> sorted = sort ? find(*sort) : std::nullopt;
  forEachItem(database_, batches_, filter, [&](const Item& item) {
    const size_t known = columns_.size();
    const Row row = rowOf(item);
    if (sort && !sorted && columns_.size() > known) sorted = find(*sort);
    if (spool) spool->add(item, sortKeyOf(row, sorted));
    return true;
  });
  // The key was first taken for a column that differs from it in letter case.
  if (sort && sorted != find(*sort)) {
    spool.reset();
    return forEachOfWhole(filter, sort, begin, visit);
  }
  if (sort) requireColumn(*sort, filter);
  begin();
  if (!spool) return forEachItem(database_, batches_, filter, visit);
  spool->forEach(sort && sort->starts_with('-'), visit);
}

}  // namespace bg
