#pragma once

#include <string>
#include <vector>

#include "runtime/sweep/list_text.hpp"

namespace bg {

struct ListTable {
  std::vector<std::string> names;  ///< As parameterKey spells them, and all different.
  RowSource rows;                  ///< Each with a cell for every name, in UTF-8.
};

/// Reads as far as the header. For `wanted`, see findTableLayout. Throws UsageError, with the line.
ListTable openTable(ListText text, const std::vector<std::string>& wanted);

}  // namespace bg
