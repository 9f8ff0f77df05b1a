#include "runtime/terminal/screen/grid.hpp"

#include <algorithm>
#include <utility>

namespace bg {
namespace {

// Of what scrolls away. What a change of size pushes up is all kept.
constexpr size_t kMostRowsAbove = 500;

size_t indexOf(int number) {
  return static_cast<size_t>(std::max(number, 0));
}

void growTo(std::vector<ScreenCell>& cells, size_t count) {
  if (cells.size() < count) cells.resize(count);
}

}  // namespace

void Grid::put(Position at, ScreenCell cell) {
  if (!has(at.row) || at.column < 0 || at.column + cell.width > size_.columns) return;
  std::vector<ScreenCell>& cells = rowAt(at.row).cells;
  const size_t column = indexOf(at.column);
  growTo(cells, column + indexOf(cell.width));
  if (cell.width == 2) cells[column + 1] = {.style = cell.style, .width = 0};
  if (cell.width > 0) cells[column] = std::move(cell);
}

void Grid::markWrapped(int row) {
  if (has(row)) rowAt(row).wrapped = true;
}

void Grid::erase(Area area, CellColour background) {
  const ScreenCell blank{.style = {.background = background}};
  const bool toEdge = area.to.column >= size_.columns;
  const size_t from = indexOf(area.from.column);
  const size_t to = indexOf(std::min(area.to.column, size_.columns));
  if (area.from == Position{} && toEdge && area.to.row >= size_.rows) {
    above_.clear();
    rows_.resize(indexOf(size_.rows));
  }
  for (int index = std::max(area.from.row, 0); index < area.to.row && has(index); ++index) {
    Row& row = rowAt(index);
    if (toEdge) row.cells.resize(std::min(row.cells.size(), from));
    if (toEdge) row.wrapped = false;
    if (background != CellColour{}) growTo(row.cells, to);
    for (size_t column = from; column < std::min(to, row.cells.size()); ++column) {
      row.cells[column] = blank;
    }
  }
}

void Grid::copy(Area source, Position destination) {
  const int height = source.to.row - source.from.row;
  const size_t columns = indexOf(size_.columns);
  const size_t from = indexOf(source.from.column);
  const size_t to = indexOf(destination.column);
  const size_t width = indexOf(source.to.column - source.from.column);
  if (std::max(from, to) + width > columns) return;
  for (int step = 0; step < height; ++step) {
    // No row is overwritten before it is read.
    const int offset = destination.row > source.from.row ? height - 1 - step : step;
    if (!has(source.from.row + offset) || !has(destination.row + offset)) continue;
    std::vector<ScreenCell> moved = rowAt(source.from.row + offset).cells;
    std::vector<ScreenCell>& cells = rowAt(destination.row + offset).cells;
    growTo(moved, from + width);
    growTo(cells, to + width);
    for (size_t index = 0; index < width; ++index) cells[to + index] = moved[from + index];
  }
}

void Grid::scroll(int top, int bottom, int count, CellColour background) {
  if (!has(top) || !has(bottom - 1) || top >= bottom) return;
  for (int left = std::min(std::abs(count), bottom - top); left > 0; --left) {
    const int leaving = count > 0 ? top : bottom - 1;
    const int coming = count > 0 ? bottom - 1 : top;
    Row row = std::move(rowAt(leaving));
    rows_.erase(rows_.begin() + leaving);
    if (keepsAbove_ && count > 0 && top == 0) {
      if (above_.size() >= kMostRowsAbove) above_.pop_front();
      above_.push_back(std::exchange(row, {}));
    }
    rows_.insert(rows_.begin() + coming, std::move(row));
    erase({{coming, 0}, {coming + 1, size_.columns}}, background);
  }
}

std::deque<Grid::Row> Grid::rewrapped(size_t columns, Position& cursor) {
  const size_t cursorRow = above_.size() + indexOf(cursor.row);
  const size_t cursorColumn = indexOf(cursor.column);
  std::deque<Row> old = std::exchange(above_, {});
  std::ranges::move(rows_, std::back_inserter(old));
  std::deque<Row> rows(1);
  for (size_t index = 0; index < old.size(); ++index) {
    std::vector<ScreenCell>& cells = old[index].cells;
    while (!old[index].wrapped && !cells.empty() && cells.back() == ScreenCell{}) cells.pop_back();
    // The cursor needs a cell to move with.
    if (index == cursorRow) growTo(cells, cursorColumn + 1);
    for (size_t column = 0; column < cells.size(); ++column) {
      if (rows.back().cells.size() + indexOf(cells[column].width) > columns) {
        rows.back().wrapped = true;
        rows.emplace_back();
      }
      if (index == cursorRow && column == cursorColumn) {
        cursor = {static_cast<int>(rows.size()) - 1, static_cast<int>(rows.back().cells.size())};
      }
      rows.back().cells.push_back(std::move(cells[column]));
    }
    if (!old[index].wrapped) rows.emplace_back();
  }
  while (std::ssize(rows) > cursor.row + 1 && rows.back().cells.empty()) rows.pop_back();
  return rows;
}

Position Grid::reflow(ScreenSize size, Position cursor) {
  cursor.row = std::clamp(cursor.row, 0, size_.rows - 1);
  rows_ = rewrapped(indexOf(size.columns), cursor);
  while (std::ssize(rows_) > size.rows && cursor.row > 0) {
    above_.push_back(std::move(rows_.front()));
    rows_.pop_front();
    --cursor.row;
  }
  keepsAbove_ = true;
  size_ = size;
  rows_.resize(std::max(rows_.size(), indexOf(size.rows)));
  return cursor;
}

std::string Grid::draw(int row, bool styled) const {
  const std::vector<ScreenCell>& cells = rows_.at(indexOf(row)).cells;
  const size_t end = std::min(cells.size(), indexOf(size_.columns));
  std::string drawn;
  Style style;
  size_t worthDrawing = 0;
  for (size_t column = 0; column < end; ++column) {
    const ScreenCell& cell = cells[column];
    if (styled && cell.style != style) {
      style = cell.style;
      drawn += style.sequence();
    }
    // What is left of a wide character that was half overwritten is blank.
    const bool wide = cell.width == 2 && column + 1 < end && cells[column + 1].width == 0;
    const bool shows = (wide || cell.width == 1) && cell.text != " ";
    drawn += shows ? cell.text : " ";
    if (wide) ++column;
    if (shows || style != Style{}) worthDrawing = drawn.size();
  }
  drawn.resize(worthDrawing);
  return drawn;
}

}  // namespace bg
