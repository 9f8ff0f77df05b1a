#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "store/base/file.hpp"

// A batch's list as bytes, and as rows. Both are read once, a little at a time, and a bad list is
// refused by a UsageError as soon as that shows.

namespace bg {

struct ListText {
  static constexpr size_t kPiece = size_t{64} * 1024;

  std::string name;                        ///< Of its place, for a message.
  std::function<std::string()> nextPiece;  ///< Only the last is shorter than kPiece.
};

/// Of a file, or of standard input for "-". Throws SystemError.
ListText textOfFile(const std::string& path);
ListText textOfFile(Fd file, const std::string& name);

/// Without its byte-order mark, and with LF for every CRLF and CR. It refuses NUL bytes.
ListText asPlainText(ListText text);

/// A table's row has its cells, and a line is one such. Nothing at the end, and ever after.
using Row = std::vector<std::string>;
using RowSource = std::function<std::optional<Row>()>;

/// The lines that are not blank, or with `nulEnded` all NUL-ended strings. One that is too long for
/// an item may come cut, but is still too long.
RowSource linesOf(ListText text, bool nulEnded);

}  // namespace bg
