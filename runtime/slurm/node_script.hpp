#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/process/child.hpp"

// The shell script that srun starts on the node. It announces the job on stderr and runs the
// command, with a bg-report and a $BG_RESULT_FILE in a temporary folder. What those receive goes
// back as frames on the same stderr: see NodeReports. It exits with the command's code.

namespace bg {

/// The program for srun. Without `splitsErrors`, the command's stderr is joined to its stdout.
std::vector<std::string> nodeProgram(const ChildPlan& command, bool splitsErrors);

/// What starts a frame, which a newline ends. It is random for each process of ours, and neither
/// the script, its arguments nor the command's environment hold it in one piece.
const std::string& frameMark();

}  // namespace bg
