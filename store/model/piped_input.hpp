#pragma once

#include <string>

#include "store/model/home.hpp"
#include "store/model/recipe.hpp"

// A pipe can be read only once, and only under the supervisor that it was handed to. Many launches
// have one that they make no use of, as under cron or ssh, and those must be able to run again. So
// once that is known the task gets an empty stored input, which stands for the pipe.

namespace bg {

/// What a task says when it cannot go on for want of its pipe.
inline constexpr std::string_view kPipeRemedy =
    "its input was a pipe, which can be read only once. Use --stdin - to keep it";

/// Whether another run of the task would lack the input that this one had.
bool needsItsPipe(const Home& home, std::string_view id, const Recipe& recipe);

/// Records that the pipe was empty, or that the task has completed without reading from it.
void releaseFromPipe(const Home& home, std::string_view id);

}  // namespace bg
