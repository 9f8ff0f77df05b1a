#include "cmd/views/item_list.hpp"

#include "cmd/cli/console.hpp"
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

std::string itemColumns(std::string_view number, std::string_view status, std::string_view time,
                        std::string_view rest) {
  return formatted("{:>8}  {:9}  {:>6}  {}", number, status, time, rest);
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

std::string itemHeading() {
  return itemColumns("N", "STATUS", "TIME", "ITEM");
}

std::string itemLine(const Item& item) {
  const std::string time =
      item.startTime ? durationText(Millis(item.endTime.value_or(unixMillis()) - *item.startTime))
                     : "-";
  return itemColumns(std::to_string(item.number), item.statusName(), time,
                     visible(item.value) + (item.error ? "  (" + visible(*item.error) + ')' : ""));
}

void printItems(Database& database, const BatchLine& batches, const ItemFilter& filter,
                int64_t limit, bool json) {
  if (json) print("{\"items\":[");
  int64_t count = 0;
  forEachItem(database, batches, filter, [&](const Item& item) {
    if (count == limit) return false;
    if (json) {
      print((count > 0 ? "," : "") + itemJsonText(item, batches.joined));
    } else {
      if (count == 0) printLine(painted(itemHeading(), Colour::Bold));
      printLine(itemLine(item));
    }
    ++count;
    return true;
  });
  if (json) printLine("]}");
  if (!json && count == 0) remark("No item matches.\n");
}

}  // namespace bg
