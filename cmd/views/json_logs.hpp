#pragma once

#include "runtime/output/excerpt.hpp"
#include "store/model/task.hpp"

namespace bg {

/// Prints the object of logsJson on a line, in bounded memory. `timestamps` are added to the text,
/// and count towards no limit or offset. Returns what it has printed of `output`.
Excerpt printLogsJson(const Home& home, const OutputFile& output, const Task& task,
                      ExcerptRequest request, bool timestamps);

}  // namespace bg
