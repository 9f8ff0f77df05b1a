#include "cmd/top/item_browser.hpp"

#include <algorithm>

#include "store/tables/item_steps.hpp"
#include "store/tables/items.hpp"

namespace bg {

std::optional<int64_t> ItemBrowser::step(int64_t from, int64_t steps) const {
  return stepThroughItems(database_, id_, status_, from, steps);
}

void ItemBrowser::sortByNextColumn() {
  // Results first, since they are what a sweep is ranked by.
  std::vector<size_t> order = table_.order();
  std::ranges::stable_partition(order, [this](size_t place) {
    return table_.columns()[place].group == ItemTable::Group::Reported;
  });
  std::erase(order, ItemTable::kNumber);
  auto next = sort_ ? std::ranges::find(order, table_.find(*sort_).value_or(0)) : order.end();
  next = next == order.end() ? order.begin() : next + 1;
  sort_.reset();
  if (next == order.end()) return;
  const std::string& name = table_.columns()[*next].name;
  sort_ = name.starts_with('-') ? '-' + name : name;
}

void ItemBrowser::sortItems() {
  const Instant start = now();
  ItemFilter filter;
  if (status_) filter.statuses = {*status_};
  sorted_.clear();
  table_.forEach(filter, sort_, [this](const Item& item) {
    sorted_.push_back(static_cast<int32_t>(item.number));
    return true;
  });
  // A long list is sorted again so rarely that it takes a twentieth of the time.
  sortDue_ = now() + 20 * (now() - start);
}

void ItemBrowser::reloadSorted() {
  if (now() >= sortDue_) sortItems();
  items_.clear();
  if (sorted_.empty()) return;
  const auto rows = static_cast<int64_t>(height_);
  int64_t place = std::ranges::find(sorted_, selected_) - sorted_.begin();
  if (place == std::ssize(sorted_)) place = 0;
  selected_ = sorted_[static_cast<size_t>(place)];
  firstSorted_ = std::min({firstSorted_, place, std::ssize(sorted_) - rows});
  firstSorted_ = std::max({firstSorted_, place + 1 - rows, int64_t{0}});
  for (auto number = sorted_.begin() + firstSorted_;
       number != sorted_.end() && items_.size() < height_; ++number) {
    for (Item& item : readItems(database_, id_, {.after = *number - 1}, 1))
      items_.push_back(std::move(item));
  }
}

void ItemBrowser::moveBy(int64_t steps) {
  if (!sort_) {
    selected_ = step(selected_, steps).value_or(selected_);
  } else if (!sorted_.empty()) {
    const int64_t place = std::ranges::find(sorted_, selected_) - sorted_.begin() + steps;
    selected_ =
        sorted_[static_cast<size_t>(std::clamp<int64_t>(place, 0, std::ssize(sorted_) - 1))];
  }
}

void ItemBrowser::reload(size_t height) {
  height_ = height;
  if (sort_) return reloadSorted();
  const auto rows = static_cast<int64_t>(height);
  const int64_t lastPage = step(kMostItems + 1, -rows).value_or(0);
  const std::optional<int64_t> next = step(selected_ - 1, 1);
  selected_ = next ? *next : step(selected_, -1).value_or(0);
  first_ = std::min({first_, lastPage, selected_});
  first_ = std::max(first_, step(selected_ + 1, -rows).value_or(0));
  ItemFilter filter{.after = first_ - 1};
  if (status_) filter.statuses = {*status_};
  items_ = readItems(database_, id_, filter, rows);
}

OutputFile ItemBrowser::selectedOutput(const Task& batch) {
  if (tail_ && tail_->number() == selected_) return tail_->open();
  return tail_.emplace(database_, batch, selected_).open();
}

bool ItemBrowser::press(const Key& key) {
  if (key.kind == Key::Kind::Up || key.is('k')) {
    moveBy(-1);
  } else if (key.kind == Key::Kind::Down || key.is('j')) {
    moveBy(1);
  } else if (key.is('[') || key.is(']')) {
    moveBy(key.is('[') ? -std::ssize(items_) : std::ssize(items_));
  } else if (key.is('<')) {
    selected_ = 0;
  } else if (key.is('>')) {
    selected_ = sort_ && !sorted_.empty() ? sorted_.back() : kMostItems;
  } else if (key.is('o')) {
    sortByNextColumn();
  } else if (key.is('O')) {
    const std::string name = sort_.value_or("n");
    sort_ = name.starts_with('-') ? name.substr(1) : '-' + name;
  } else if (key.is('s')) {
    status_ = status_ == "running" ? std::nullopt
                                   : std::optional<std::string>(status_ ? "running" : "failed");
  } else {
    return false;
  }
  if (key.is('s') || key.is('o') || key.is('O')) {
    selected_ = 0;
    sortDue_ = {};
  }
  reload(height_);
  return true;
}

}  // namespace bg
