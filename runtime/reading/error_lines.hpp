#pragma once

#include <string>
#include <vector>

#include "runtime/reading/selection.hpp"

namespace bg {

inline constexpr size_t kErrorBytes = 2048;
inline constexpr size_t kErrorLastLines = 20;
inline constexpr size_t kMostQuotedItems = 3;

/// The room for a quote.
struct QuoteLimits {
  size_t bytes = 0;      ///< In all, with a newline and the indent for each line.
  size_t lastLines = 0;  ///< Of the output's end, if the errors leave room for so many.
  size_t indent = 0;     ///< What the caller puts before each line.
};

struct ErrorLines {
  enum class Kind { Whole, End, Choice };

  std::vector<std::string> lines;  ///< Plain. In a choice, "…" stands for lines that are left out.
  Kind kind = Kind::Whole;
  int64_t missing = 0;  ///< Bytes that are gone.
};

/// The lines that most likely say why a task failed, by the table in error_rules.hpp, and then its
/// last ones. Unless an attempt is selected, they are of the last. Of a huge output only the start
/// and the end are searched, so the time is bounded.
ErrorLines errorLines(Database& database, const Task& task, OutputSelection selection,
                      const QuoteLimits& limits);

/// The items whose errors stand for a batch's. None for another task.
std::vector<Item> firstFailedItems(Database& database, const Task& task,
                                   const OutputSelection& selection = {});

}  // namespace bg
