#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/sweep/csv_reader.hpp"

namespace bg {

struct TableLayout {
  CsvDialect dialect;
  int64_t headerLine = 0;  ///< What lies above it is a title.
};

/// Tells from the `start` of a table, which may be the `whole`, how it was saved. `wanted` are the
/// keys of the names that the command uses, and settle what the text alone would leave open. What
/// is still ambiguous is refused by refuseTableLine.
TableLayout findTableLayout(std::string_view start, bool whole,
                            const std::vector<std::string>& wanted, std::string_view tableName);

/// Throws UsageError.
[[noreturn]] void refuseTableLine(std::string_view tableName, int64_t line, std::string_view cause);

}  // namespace bg
