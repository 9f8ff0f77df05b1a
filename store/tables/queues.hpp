#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

// A queue's members are its running tasks. One holds a slot from its first attempt to its end.
// Of the rest, those with no dependency or delay left are ready: higher priority first, then
// oldest.

namespace bg {

struct Queue {
  std::string name;
  int64_t jobs = 1;
  bool paused = false;
  int64_t active = 0;
  int64_t waiting = 0;
};

std::vector<Queue> listQueues(Database& database);

bool queueExists(Database& database, std::string_view queue);

/// Whether the queue is paused; false if there is no such queue.
bool isPaused(Database& database, std::string_view queue);

/// Makes the queue if it is new, and changes what is given.
void configureQueue(Transaction& transaction, std::string_view queue, std::optional<int64_t> jobs,
                    std::optional<bool> paused);

/// Forgets the queue's limit and pause. Throws if it has members.
void deleteQueue(Transaction& transaction, std::string_view queue);

/// The one task that may take a slot now, if any. Once it has, the next one may.
std::optional<std::string> nextToStart(Database& database, std::string_view queue);

/// Whether a ready task that joined now would be the next to start.
bool admitsAtOnce(Database& database, std::string_view queue, int64_t priority);

/// The member whose supervisor the member `seq` watches: the next older one or, for the oldest, the
/// newest. In this ring every loss that could hold up the queue has a witness, and a normal end
/// wakes no waiting member but the one that is next.
std::optional<std::string> memberToWatch(Database& database, std::string_view queue, int64_t seq);

/// The oldest member, if a task joining with `priority` could start before one that waits already.
/// Only then can the newcomer's loss hold others up, so only then must the ring be closed anew.
std::optional<std::string> witnessForNewcomer(Database& database, std::string_view queue,
                                              int64_t priority);

}  // namespace bg
