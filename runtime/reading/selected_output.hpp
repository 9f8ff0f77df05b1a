#pragma once

#include <string>

#include "runtime/reading/output_reader.hpp"

// A selection of a task's output, for those who do not read it from its start to its end.

namespace bg {

/// The selection so far, for reading by offsets. Later calls with Reach::Settled give the same
/// bytes at the same offsets, and then more. It begins after its last gap.
OutputFile openSelected(Database& database, const Task& task, const OutputSelection& selection,
                        OutputReader::Reach reach = OutputReader::Reach::Settled);

/// All that there is of a selection, of which at least the last `most` bytes can be read. It takes
/// no longer for a large output.
OutputFile openEnd(Database& database, const Task& task, const OutputSelection& selection,
                   int64_t most);

struct OutputEnd {
  std::string bytes;
  bool cut = false;  ///< There was more before them.
};

/// The last `most` bytes of an item's output. No more than those are read.
OutputEnd endOfItem(Database& database, const Task& batch, int64_t number, int64_t most);

}  // namespace bg
