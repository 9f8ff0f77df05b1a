#pragma once

#include <string>
#include <string_view>

#include "runtime/slurm/srun.hpp"
#include "store/model/task.hpp"

namespace bg {

/// How the command ended according to srun alone, from its wait status and its messages. It has no
/// exit code and no signal if the command never ran.
Outcome outcomeOfSrun(int waitStatus, const SrunMessages& messages);

/// Why the node did not run `program` in `cwd`. Only if `messages` holds a refusal.
Outcome outcomeOfRefusal(const SrunMessages& messages, std::string_view program,
                         std::string_view cwd);

/// Corrects srun's account by the job's state, which is empty if Slurm did not tell it. A job that
/// Slurm ended can exit 0 all the same, from a trap.
Outcome judgeSlurmJob(Outcome bySrun, std::string state, const SrunMessages& messages);

}  // namespace bg
