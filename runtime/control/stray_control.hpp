#pragma once

#include <string>
#include <vector>

#include "runtime/control/stop.hpp"
#include "store/model/home.hpp"
#include "store/model/task.hpp"

// What can be done about tasks whether or not the database can be read.

namespace bg {

/// The tasks that have a supervisor, and the durable ones that can get one again.
TaskIds livingIds(const Home& home);

/// Takes out of `texts` the ids, or starts of ids, that name one stray each, and returns those.
TaskIds takeStrays(const Home& home, std::vector<std::string>& texts);

/// Returns once their supervisors have let go. Throws if one does not.
void stopStrays(const Home& home, const TaskIds& ids, const StopOrder& order);

}  // namespace bg
