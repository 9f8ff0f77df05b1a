#pragma once

#include <string>

#include "runtime/output/excerpt.hpp"

namespace bg {

struct ExcerptText {
  Excerpt excerpt;
  std::string text;
};

/// Keeps at most the last `limit` bytes, from the start of a line if one starts there.
void keepEnd(std::string& text, size_t limit);

/// Reads an excerpt, in whole characters, into memory: `request` must have a `maxBytes`. That
/// limits the text that is returned, so a plain excerpt may cover far more of the output.
ExcerptText readExcerpt(const OutputFile& output, const ExcerptRequest& request, bool moreMayCome);

}  // namespace bg
