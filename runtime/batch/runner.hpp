#pragma once

#include <string>

namespace bg {

/// The command of a batch's task: hands its waiting items to lanes, saves their output and records
/// their ends. Returns 0 if every item has completed, 1 if not, and 2 if it could not go on, in
/// which case items may still run.
///
/// One commit records the items that have ended and those that start in their place, before those
/// run. So after any crash, only items that read `running` can have run unrecorded.
int runBatch(const std::string& id);

}  // namespace bg
