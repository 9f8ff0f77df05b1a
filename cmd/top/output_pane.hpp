#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/output/reader.hpp"

namespace bg {

/// One line of output as PlainText gives it, with spaces for its tabs.
std::string plainLine(std::string_view bytes);

/// Visible text in rows of at most `width` columns.
std::vector<std::string> wrappedRows(std::string_view text, size_t width);

/// A window on a task's output. It follows the end until it is scrolled, and then stays where it
/// is. It reads only what it shows.
class OutputPane {
 public:
  void resize(size_t width, size_t height);

  /// Negative is towards the start. Reaching the end makes it follow again.
  void scroll(const OutputFile& output, int64_t rows);
  void toStart() { bottom_ = 0; }
  void follow() { bottom_.reset(); }
  [[nodiscard]] bool following() const { return !bottom_; }

  [[nodiscard]] std::vector<std::string> rows(const OutputFile& output) const;

 private:
  [[nodiscard]] int64_t longestLine() const;
  [[nodiscard]] int64_t bottom(const OutputFile& output) const;
  [[nodiscard]] int64_t lineBefore(const OutputFile& output, int64_t end) const;
  [[nodiscard]] int64_t advance(const OutputFile& output, int64_t position, int64_t rows) const;
  [[nodiscard]] std::vector<std::string> rowsOf(const OutputFile& output, int64_t from,
                                                int64_t to) const;

  size_t width_ = 1;
  size_t height_ = 1;
  std::optional<int64_t> bottom_;  ///< The offset after the last line shown.
};

}  // namespace bg
