#include "cmd/top/item_browser.hpp"

#include <algorithm>

#include "store/tables/item_steps.hpp"
#include "store/tables/items.hpp"

namespace bg {

std::optional<int64_t> ItemBrowser::step(int64_t from, int64_t steps) const {
  return stepThroughItems(database_, id_, status_, from, steps);
}

void ItemBrowser::reload(size_t height) {
  height_ = height;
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
    selected_ = step(selected_, -1).value_or(selected_);
  } else if (key.kind == Key::Kind::Down || key.is('j')) {
    selected_ = step(selected_, 1).value_or(selected_);
  } else if (key.is('[') || key.is(']')) {
    const int64_t page = std::ssize(items_);
    selected_ = step(selected_, key.is('[') ? -page : page).value_or(selected_);
  } else if (key.is('<') || key.is('>')) {
    selected_ = key.is('<') ? 0 : kMostItems;
  } else if (key.is('s')) {
    status_ = status_ == "running" ? std::nullopt
                                   : std::optional<std::string>(status_ ? "running" : "failed");
    selected_ = 0;
  } else {
    return false;
  }
  reload(height_);
  return true;
}

}  // namespace bg
