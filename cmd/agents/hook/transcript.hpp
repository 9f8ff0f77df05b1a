#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "cmd/views/json.hpp"

namespace bg {

/// Where a part of the transcript that starts now would start.
int64_t transcriptEnd(const std::string& path);

/// Visits the JSON objects that a host has added to a transcript from `start` on, one a line, and
/// returns where the next will begin. A transcript that cannot be read has none.
int64_t forEachEntry(const std::string& path, int64_t start,
                     const std::function<void(const Json& entry)>& visit);

/// Whether any string in the entry, at any depth, holds `text`.
bool mentions(const Json& entry, std::string_view text);

}  // namespace bg
