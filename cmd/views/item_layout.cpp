#include "cmd/views/item_layout.hpp"

#include <algorithm>

#include "cmd/views/task_text.hpp"
#include "store/base/quantities.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

constexpr size_t kWidestItemColumn = 32;
constexpr size_t kItemColumnGap = 2;

std::string itemLineStart(std::string_view number, std::string_view status, std::string_view time) {
  return formatted("{:>8}  {:9}  {:>6}", number, status, time);
}

void appendItemCell(std::string& line, const std::string& text, size_t width) {
  line.append(kItemColumnGap, ' ').append(text).append(width - std::min(width, widthOf(text)), ' ');
}

void dropPadding(std::string& line) {
  line.erase(line.find_last_not_of(' ') + 1);
}

}  // namespace

ItemLayout::ItemLayout(ItemTable& table, const std::vector<Item>& sample, size_t width,
                       const std::optional<std::string>& sort)
    : table_(table) {
  std::vector<size_t> widths;
  for (const Item& item : sample) {
    const ItemTable::Row row = table.rowOf(item);
    widths.resize(row.size());
    for (size_t place = 0; place < row.size(); ++place) {
      if (row[place]) widths[place] = std::max(widths[place], widthOf(textOf(row, place)));
    }
  }
  known_ = table.columns().size();
  widths.resize(known_);
  const size_t sorted = (sort ? table.find(*sort) : std::nullopt).value_or(ItemTable::kNumber);
  std::vector<Shown> wanted;
  size_t used = itemLineStart("", "", "").size();
  for (const size_t place : table.order()) {
    const bool inStart =
        place == ItemTable::kNumber || place == ItemTable::kStatus || place == ItemTable::kSeconds;
    if (inStart || (place <= ItemTable::kMaxRss && place != sorted)) continue;
    wanted.push_back({place, std::max(std::min(widths[place], kWidestItemColumn),
                                      widthOf(visible(table.columns()[place].name)))});
    if (place == sorted) used += kItemColumnGap + wanted.back().width;
  }
  if (width > 0 && wanted.size() > 1) longestText_ = kWidestItemColumn;
  for (const Shown& column : wanted) {
    if (column.place != sorted) used += kItemColumnGap + column.width;
    if (width == 0 || used <= width || column.place == sorted || shown_.empty()) {
      shown_.push_back(column);
    } else {
      leftOut_.push_back(visible(table.columns()[column.place].name));
    }
  }
}

std::string ItemLayout::textOf(const ItemTable::Row& row, size_t place) const {
  const std::optional<TableCell>& cell = row.at(place);
  if (!cell) return "-";
  return cell->isNumber ? cell->text : abbreviated(visible(cell->text), longestText_);
}

std::string ItemLayout::heading() const {
  std::string text = itemLineStart("N", "STATUS", "TIME");
  for (const Shown& column : shown_) {
    const std::string& name = table_.columns()[column.place].name;
    appendItemCell(text, name == "item" ? "ITEM" : visible(name), column.width);
  }
  dropPadding(text);
  return text;
}

std::string ItemLayout::line(const Item& item) const {
  const std::string time =
      item.startTime ? durationText(Millis(item.endTime.value_or(unixMillis()) - *item.startTime))
                     : "-";
  std::string text = itemLineStart(std::to_string(item.number), item.statusName(), time);
  const ItemTable::Row row = table_.rowOf(item);
  for (const Shown& column : shown_) appendItemCell(text, textOf(row, column.place), column.width);
  for (size_t place = known_; place < row.size(); ++place) {
    if (row[place])
      text += formatted("  {}={}", visible(table_.columns()[place].name), textOf(row, place));
  }
  dropPadding(text);
  return item.error ? formatted("{}  ({})", text, visible(*item.error)) : text;
}

std::string ItemLayout::leftOutText() const {
  constexpr size_t kLongestList = 200;
  if (leftOut_.empty()) return {};
  return formatted("{}: {}", counted(std::ssize(leftOut_), "more column"),
                   abbreviated(joined(leftOut_, ", "), kLongestList));
}

}  // namespace bg
