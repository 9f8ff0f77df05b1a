#pragma once

#include <string>
#include <vector>

#include "store/tables/items.hpp"

// Where a new batch's items come from. A source throws UsageError as soon as it meets a bad item or
// passes a limit, and holds one page in memory.

namespace bg {

/// The lines of a file, or of standard input for "-"; with `nulEnded`, its NUL-ended strings. A
/// line ends in LF, CRLF or CR. Blank lines and the file's byte-order mark are dropped.
ItemSource itemsOfFile(const std::string& path, bool nulEnded);

ItemSource itemsOfList(std::vector<std::string> values);

/// Those of an earlier batch, under their own numbers.
ItemSource itemsOfBatch(std::string id, ItemFilter filter = {});

}  // namespace bg
