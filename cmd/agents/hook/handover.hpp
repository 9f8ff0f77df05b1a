#pragma once

#include "cmd/agents/hook/host.hpp"
#include "cmd/agents/hook/seat.hpp"
#include "store/sqlite/database.hpp"

// What becomes of a conversation's tasks when it ends. An owner that $BG_OWNER names may have tasks
// from elsewhere, so it gives none, takes none and has none stopped.

namespace bg {

/// Records that the conversation goes on here.
Seat takeSeat(const HookCall& call);

/// For a window that holds one conversation at a time, and has just begun this one: counts the
/// others as cleared. A host allows its hook for their end only a second, and may have cut it
/// short.
void clearOtherSeats(const HookCall& call);

/// Takes over the open tasks of those that were cleared in the same window, and notes them for the
/// model. A task may launch more in the old name, so this is done at every prompt.
void inheritFromWindow(const HookCall& call, Database& database);

/// Likewise, and also takes the `persist` tasks that others have left in this project.
void inheritAtPrompt(const HookCall& call, Database& database);

/// Leaves the tasks to the next conversation in its window. False if it has no window that is open.
bool clearSeat(const HookCall& call);

struct Leaving {
  Seat seat;
  TaskIds toStop;
  std::string line;  ///< For the user. Empty if there is nothing new to tell.
};

/// Gives up the seat. It stops nothing.
Leaving leaveSeat(const HookCall& call);

/// Writes the line on the window's terminal. No connection to the database may be open.
void tellOfLeaving(const HookCall& call, const Leaving& leaving);

/// Leaves the seat, asks the tasks to stop, and notes them for the first bundle after a resume.
void shutDownTasks(const HookCall& call);

}  // namespace bg
