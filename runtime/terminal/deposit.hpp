#pragma once

#include "store/base/file.hpp"

// A descriptor that waits unread in a socket stays open while any process holds that socket, and
// any one of them can close it for all. So a task's input pipe outlives a bg-terminal, which can
// still end it without the supervisor's help.

namespace bg {

/// A socket that holds a copy of `descriptor`. Throws SystemError.
Fd deposit(int descriptor);

/// A copy of what the socket holds, which stays there. None once it has been discarded.
Fd copyOfDeposit(int socket);

void discardDeposit(int socket);

bool isSocket(int descriptor);

}  // namespace bg
