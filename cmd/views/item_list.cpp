#include "cmd/views/item_list.hpp"

#include <unistd.h>

#include "cmd/cli/console.hpp"
#include "cmd/views/item_layout.hpp"
#include "cmd/views/json.hpp"
#include "runtime/lookup/lineage.hpp"
#include "store/base/error.hpp"
#include "store/base/quantities.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

std::string withCommas(int64_t number) {
  std::string digits = std::to_string(number);
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

void printItemsAsJson(ItemTable& table, const ItemListing& listing) {
  int64_t count = 0;
  table.forEach(listing.filter, listing.sort, [&](const Item& item) {
    if (count == listing.limit) return false;
    print((count++ > 0 ? "," : "{\"items\":[") + itemJsonText(item, table.batches().joined));
    return true;
  });
  printLine(count > 0 ? "]}" : "{\"items\":[]}");
}

void printItemsAsCsv(ItemTable& table, const ItemListing& listing) {
  std::vector<size_t> order;
  std::vector<TableCell> cells;
  const auto printHeader = [&] {
    order = table.order();
    for (const size_t place : order) cells.push_back({table.columns()[place].name});
    printCsvRow(cells);
  };
  int64_t left = listing.limit;
  table.forEachOfWhole(listing.filter, listing.sort, printHeader, [&](const Item& item) {
    if (left-- == 0) return false;
    ItemTable::Row row = table.rowOf(item);
    cells.clear();
    for (const size_t place : order) cells.push_back(std::move(row[place]).value_or(TableCell{}));
    printCsvRow(cells);
    return true;
  });
}

void printItemsAligned(ItemTable& table, const ItemListing& listing) {
  constexpr size_t kSampleSize = 200;
  std::vector<Item> sample;
  std::optional<ItemLayout> layout;
  const auto printSample = [&]() -> const ItemLayout& {
    const ItemLayout& made =
        layout.emplace(table, sample, terminalWidth(STDOUT_FILENO), listing.sort);
    printLine(painted(made.heading(), Colour::Bold));
    for (const Item& item : sample) printLine(made.line(item));
    return made;
  };
  int64_t left = listing.limit;
  table.forEach(listing.filter, listing.sort, [&](const Item& item) {
    if (left-- == 0) return false;
    if (layout) {
      printLine(layout->line(item));
    } else {
      sample.push_back(item);
      if (sample.size() == kSampleSize) printSample();
    }
    return true;
  });
  if (sample.empty()) return remark("No item matches.\n");
  const std::string leftOut = (layout ? *layout : printSample()).leftOutText();
  if (!leftOut.empty()) remark(leftOut + ". Add --csv for all.\n");
}

}  // namespace

std::string batchProgressText(const Task& task) {
  if (!task.itemsJson) return {};
  const ItemCounts counts = ItemCounts::fromJson(*task.itemsJson);
  const int64_t done = counts.completed + counts.failed;
  std::string text = withCommas(done) + '/' + withCommas(counts.total);
  if (hasPartOfList(task)) text += " resumed of " + withCommas(*task.lineItems);
  if (counts.failed > 0) text += formatted(", {} failed", withCommas(counts.failed));
  if (task.phase == Phase::Active && done > 0 && done < counts.total) {
    const int64_t left = task.runTime().value_or(0) * (counts.total - done) / done;
    text += formatted(", {} left", durationText(Millis(left)));
  }
  return text;
}

void printItems(Database& database, const BatchLine& batches, const ItemListing& listing) {
  ItemTable table(database, batches);
  if (listing.format == ItemListing::Format::Object) return printItemsAsJson(table, listing);
  if (listing.format == ItemListing::Format::Csv) return printItemsAsCsv(table, listing);
  printItemsAligned(table, listing);
}

}  // namespace bg
