#include "cmd/top/output_pane.hpp"

#include <algorithm>

#include "cmd/views/task_text.hpp"
#include "runtime/output/plain.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

constexpr size_t kTabStop = 8;

}  // namespace

std::string plainLine(std::string_view bytes) {
  std::string line;
  for (const char byte : plainText(bytes)) {
    if (byte == '\t') {
      line.append(kTabStop - widthOf(line) % kTabStop, ' ');
    } else if (byte != '\n') {
      line += byte;
    }
  }
  return line;
}

std::vector<std::string> wrappedRows(std::string_view text, size_t width) {
  std::vector<std::string> rows(1);
  size_t used = 0;
  forEachCharacter(text, [&](const Character& character) {
    const size_t needed = widthOf(character.bytes);
    if (used > 0 && used + needed > width) {
      rows.emplace_back();
      used = 0;
    }
    rows.back() += character.bytes;
    used += needed;
  });
  return rows;
}

void OutputPane::resize(size_t width, size_t height) {
  width_ = std::max<size_t>(width, 1);
  height_ = std::max<size_t>(height, 1);
}

// A longer line is taken in pieces, so that scrolling can reach every part of it.
int64_t OutputPane::longestLine() const {
  return static_cast<int64_t>(std::max<size_t>(width_ * height_, 256));
}

int64_t OutputPane::bottom(const OutputFile& output) const {
  if (!bottom_) return output.end();
  const int64_t firstPage = advance(output, output.begin(), static_cast<int64_t>(height_));
  return std::clamp(*bottom_, firstPage, output.end());
}

int64_t OutputPane::lineBefore(const OutputFile& output, int64_t end) const {
  const int64_t floor = std::max(output.begin(), end - longestLine());
  const size_t newline = output.read(floor, end - 1).rfind('\n');
  return newline == std::string::npos ? floor : floor + static_cast<int64_t>(newline) + 1;
}

int64_t OutputPane::advance(const OutputFile& output, int64_t position, int64_t rows) const {
  for (bool first = true; position < output.end(); first = false) {
    const std::string ahead =
        output.read(position, std::min(output.end(), position + longestLine()));
    const int64_t next =
        position + static_cast<int64_t>(std::min(ahead.find('\n'), ahead.size() - 1)) + 1;
    rows -= std::ssize(rowsOf(output, position, next));
    if (rows < 0 && !first) break;
    position = next;
  }
  return position;
}

std::vector<std::string> OutputPane::rowsOf(const OutputFile& output, int64_t from,
                                            int64_t to) const {
  return wrappedRows(plainLine(output.read(from, to)), width_);
}

void OutputPane::scroll(const OutputFile& output, int64_t rows) {
  int64_t position = bottom(output);
  if (rows > 0) position = advance(output, position, rows);
  while (rows < 0 && position > output.begin()) {
    const int64_t start = lineBefore(output, position);
    rows += std::ssize(rowsOf(output, start, position));
    position = start;
  }
  bottom_ = position;
  if (bottom(output) == output.end()) follow();
}

std::vector<std::string> OutputPane::rows(const OutputFile& output) const {
  std::vector<std::string> shown;
  for (int64_t end = bottom(output); end > output.begin() && shown.size() < height_;) {
    const int64_t start = lineBefore(output, end);
    const std::vector<std::string> line = rowsOf(output, start, end);
    shown.insert(shown.begin(), line.begin(), line.end());
    end = start;
  }
  if (shown.size() > height_)
    shown.erase(shown.begin(), shown.end() - static_cast<ptrdiff_t>(height_));
  return shown;
}

}  // namespace bg
