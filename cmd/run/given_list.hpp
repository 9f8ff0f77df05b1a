#pragma once

#include "cmd/run/given_options.hpp"
#include "runtime/launch/launch.hpp"

// The options that say where a batch's items come from. Each call throws UsageError.

namespace bg {

/// Before the options are applied: drops what those given replace in a rerun's recipe.
void makeWayForList(const GivenOptions& given, Recipe& recipe);

/// After they are, and the command too: gives the request its items and its parameters, if the
/// options change those, and checks the command against the parameters.
void takeList(const GivenOptions& given, LaunchRequest& request);

}  // namespace bg
