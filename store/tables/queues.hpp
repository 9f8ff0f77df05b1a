#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

// A queue's members are its running tasks. One holds as many slots as it weighs, from its first
// attempt to its end, and its row is the lease. Of the rest, those with no dependency, delay or
// hold left are ready: higher priority first, then oldest. None passes a ready task that does not
// fit yet, in slots or in memory.

namespace bg {

struct Queue {
  std::string name;
  int64_t jobs = 1;
  bool paused = false;
  bool durable = false;  ///< Its members are.
  int64_t active = 0;
  int64_t waiting = 0;
  std::vector<std::string> slots;  ///< If they have names. The first `jobs` are in use.
  std::optional<std::string> slotVariable;
  int64_t memory = 0;  ///< The bytes that its members share; 0 if they are not counted.

  /// Whether its slots stand for things, such as GPUs, so that each item of a batch needs its own.
  [[nodiscard]] bool lendsSlotsToItems() const {
    return !slots.empty() || !slotVariable.value_or("").empty();
  }
  bool operator==(const Queue&) const = default;
};

/// What is to change about a queue.
struct QueueChange {
  std::optional<int64_t> jobs;  ///< By default, one for each of new `slots`.
  std::optional<bool> paused;
  std::optional<bool> durable;
  std::optional<std::vector<std::string>> slots;  ///< Empty for numbers.
  std::optional<std::string> slotVariable;        ///< Empty for none.
  std::optional<int64_t> memory;                  ///< 0 for none.

  [[nodiscard]] bool any() const {
    return jobs || paused || durable || slots || slotVariable || memory;
  }
};

/// What a task is given to run with: the slots of its queue, and its port.
struct Lease {
  std::optional<std::string> slot;  ///< As Task::slot.
  std::optional<std::string> variable;
  std::optional<int> port;
};

std::vector<Queue> listQueues(Database& database);

/// Without its counts.
std::optional<Queue> findQueue(Database& database, std::string_view name);
bool queueExists(Database& database, std::string_view queue);

/// Whether the queue is paused; false if there is no such queue.
bool isDurable(Database& database, std::string_view queue);
bool isPaused(Database& database, std::string_view queue);

/// Makes the queue if it is new, and changes what is given. Throws if that would leave more jobs
/// than named slots, or a waiting member that can never fit.
void configureQueue(Transaction& transaction, std::string_view queue, const QueueChange& change);

/// Throws if the queue can never run a task of this weight.
void checkWeight(Database& database, std::string_view queue, int64_t weight);

/// The first `weight` slots that no member holds. Only for a task whose turn it is.
Lease freeSlots(Database& database, std::string_view queue, int64_t weight);

std::optional<std::string> slotVariableOf(Database& database, std::string_view queue);

/// Forgets the queue's settings. Throws if it has members.
void deleteQueue(Transaction& transaction, std::string_view queue);

/// Sets the slots that a started batch holds for its items, and how many the next one waits for. It
/// waits for them as a ready task would, with the batch's priority and age.
void setBatchSlots(Transaction& transaction, std::string_view id,
                   const std::vector<std::string>& held, int64_t wanted);

/// The one task that may take a slot now, if any. Once it has, the next one may.
std::optional<std::string> nextToStart(Database& database, std::string_view queue);

/// Whether a ready task that joined now would be the next to start.
bool admitsAtOnce(Database& database, std::string_view queue, const Task& task);

/// How many items a started batch may run at once in its queue's memory. It always has room for
/// one, and for no more while a ready task that comes before it waits.
int64_t itemsWithinMemory(Database& database, const Queue& queue, std::string_view batch);

/// The member whose supervisor the member `seq` watches: the next older one or, for the oldest, the
/// newest. Dormant ones are passed over. In this ring every loss that could hold up the queue has a
/// witness, and a normal end wakes no waiting member but the one that is next.
std::optional<std::string> memberToWatch(Database& database, std::string_view queue, int64_t seq);

/// The oldest member, if a task joining with `priority` could start before one that waits already.
/// Only then can the newcomer's loss hold others up, so only then must the ring be closed anew.
std::optional<std::string> witnessForNewcomer(Database& database, std::string_view queue,
                                              int64_t priority);

/// Who must look again once the task `seq` has entered the queue, left it or moved in it: those who
/// may have to watch another member now, and the one that can start.
TaskIds concernedByMove(Database& database, std::string_view queue, int64_t seq);

/// The highest priority among the members other than `seq` that have not started.
std::optional<int64_t> highestWaitingPriority(Database& database, std::string_view queue,
                                              int64_t seq);

/// The tasks that have not started, queue by queue, in the order in which they will as far as it is
/// known: the ready ones, then those with a dependency or a delay, then the held.
TaskIds waitingInOrder(Database& database, const std::optional<std::string>& queue = {});

}  // namespace bg
