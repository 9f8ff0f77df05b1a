#pragma once

#include <functional>
#include <string_view>

#include "cmd/agents/hook/host.hpp"

namespace bg {

/// Does `work` in a process that outlives the hook, for a host that would wait for a hook which did
/// so itself. An error goes to bg.log, after "Cannot `purpose`". No connection to the database may
/// be open.
void runDetached(const HookCall& call, std::string_view purpose, const std::function<void()>& work);

}  // namespace bg
