#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace bg {

/// The values of one --grid. A range takes no more memory than a value.
class ParameterGrid {
 public:
  /// NAME=A,B,... with the values as a row of CSV. Throws UsageError.
  explicit ParameterGrid(std::string_view text);

  [[nodiscard]] const std::string& name() const { return name_; }
  /// At least 1, and at most kMostItems.
  [[nodiscard]] int64_t size() const { return size_; }
  [[nodiscard]] std::string at(int64_t index) const;

 private:
  /// One value, or a range.
  struct Run {
    int64_t index = 0;  ///< Of its first value.
    std::string text;
    int64_t first = 0;
    int64_t step = 0;  ///< 0 unless it is a range.
    size_t width = 0;
  };

  void add(const std::string& value);

  std::string name_;
  std::vector<Run> runs_;
  int64_t size_ = 0;
};

/// Throws UsageError also if two have one name, or if they have too many combinations.
std::vector<ParameterGrid> parseGrids(const std::vector<std::string>& texts);

/// Each of `given` takes the place of the `earlier` grid of its name, or else comes last.
std::vector<std::string> mergedGrids(std::vector<std::string> earlier,
                                     const std::vector<std::string>& given);

int64_t combinationsOf(const std::vector<ParameterGrid>& grids);

/// A value as it is written in a grid, whatever it holds.
std::string gridValueText(std::string_view value);

}  // namespace bg
