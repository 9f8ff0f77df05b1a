#include "store/tables/queues.hpp"

#include <algorithm>
#include <set>

#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/tables/queue_memory.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

std::string members(std::string_view columns, std::string_view index, std::string_view rest) {
  return std::string("SELECT ")
      .append(columns)
      .append(" FROM tasks INDEXED BY ")
      .append(index)
      .append(" WHERE status = 'running' AND queue = ?1 ")
      .append(rest);
}

/// The id of a member that has a supervisor to watch or to wake.
std::string liveMember(std::string_view rest) {
  return members("id", "running", "AND supervisor_pid NOTNULL ").append(rest);
}

void readSettings(Query& row, Queue& queue) {
  row.into(queue.jobs, queue.paused, queue.durable, queue.slotVariable, queue.memory);
  const auto names = row.take<std::string>();
  for (const std::string_view name : split(names, ',')) queue.slots.emplace_back(name);
}

struct SlotsInUse {
  int64_t count = 0;  ///< It includes those that the queue has since lost or renamed.
  std::string names;
  bool batchWantsMore = false;
};

SlotsInUse slotsInUse(Database& database, std::string_view queue) {
  Query row = database.query(members("sum(weight), group_concat(slot), max(slots_wanted)",
                                     "queue_order", "AND attempt > 0"),
                             queue);
  SlotsInUse used;
  if (row.next()) row.into(used.count, used.names, used.batchWantsMore);
  return used;
}

struct ReadyMember {
  std::string id;
  int64_t priority = 0;
  int64_t weight = 1;
  int64_t seq = 0;
};

/// What may happen next in a queue.
struct Opening {
  int64_t room = 0;                  ///< How much weight may start now.
  int64_t memory = 0;                ///< The queue's, in all.
  std::optional<ReadyMember> first;  ///< Looked for only if there is room.
};

Opening openingIn(Database& database, std::string_view name) {
  const std::optional<Queue> queue = findQueue(database, name);
  if (!queue || queue->paused) return {};
  const SlotsInUse used = slotsInUse(database, name);
  Opening opening{queue->jobs - used.count, queue->memory};
  if (opening.room <= 0) return opening;

  std::string ready = members("id, priority, weight, seq", "queue_order",
                              "AND attempt = 0 AND blockers = 0 AND stop_reason ISNULL");
  if (used.batchWantsMore) {
    ready += " UNION ALL " + members("id, priority, slots_wanted, seq", "queue_order",
                                     "AND attempt > 0 AND slots_wanted AND stop_reason ISNULL");
  }
  if (Query row = database.query(ready + " ORDER BY priority DESC, seq LIMIT 1", name);
      row.next()) {
    ReadyMember& first = opening.first.emplace();
    row.into(first.id, first.priority, first.weight, first.seq);
  }
  return opening;
}

/// A batch is weighed when it joins, and its items take slots one way or the other until it ends.
void refuseWhileBatchIsIn(Database& database, std::string_view queue) {
  const auto batch =
      database.value<std::string>(members("id", "running", "AND items NOTNULL"), queue);
  if (!batch) return;
  throw Error(
      formatted("Cannot give the queue {} slots, or take them away, while the batch {} is in it. "
                "Wait for that, or stop it and resume it afterwards",
                visible(queue), *batch));
}

std::optional<std::string> oldestMember(Database& database, std::string_view queue,
                                        int64_t afterSeq = 0) {
  return database.value<std::string>(liveMember("AND seq > ?2 ORDER BY seq LIMIT 1"), queue,
                                     afterSeq);
}

void checkShrinking(Database& database, const Queue& queue) {
  Query heavy = database.query(members("id, iif(attempt, slots_wanted, weight) AS wanted",
                                       "running", "AND wanted > ?2 AND stop_reason ISNULL"),
                               queue.name, queue.jobs);
  if (!heavy.next()) return;
  const auto id = heavy.take<std::string>();
  throw Error(formatted(
      "Cannot shrink the queue {} to {}: task {} waits for {} slots. Lower its --weight with "
      "bg-edit, or stop it",
      visible(queue.name), queue.jobs, id, heavy.take<int64_t>()));
}

}  // namespace

std::optional<Queue> findQueue(Database& database, std::string_view name) {
  Query row = database.query(
      "SELECT jobs, paused, durable, slot_env, memory, slots FROM queues WHERE name = ?", name);
  if (!row.next()) return std::nullopt;
  Queue queue{.name = std::string(name)};
  readSettings(row, queue);
  return queue;
}

std::vector<Queue> listQueues(Database& database) {
  std::vector<Queue> queues;
  Query row = database.query(
      "SELECT queues.name, total(attempt > 0), total(attempt = 0),"
      " queues.jobs, paused, queues.durable, slot_env, memory, slots FROM queues"
      " LEFT JOIN tasks ON queue = queues.name AND status = 'running'"
      " GROUP BY queues.name ORDER BY queues.name");
  while (row.next()) {
    Queue& queue = queues.emplace_back();
    row.into(queue.name, queue.active, queue.waiting);
    readSettings(row, queue);
  }
  return queues;
}

bool queueExists(Database& database, std::string_view queue) {
  return database.value<bool>("SELECT 1 FROM queues WHERE name = ?", queue).has_value();
}

bool isDurable(Database& database, std::string_view queue) {
  return database.value<bool>("SELECT durable FROM queues WHERE name = ?", queue).value_or(false);
}

bool isPaused(Database& database, std::string_view queue) {
  return database.value<bool>("SELECT paused FROM queues WHERE name = ?", queue).value_or(false);
}

void configureQueue(Transaction& transaction, std::string_view queue, const QueueChange& change) {
  Database& database = transaction.database();
  const std::optional<Queue> before = findQueue(database, queue);
  Queue after = before.value_or(Queue{.name = std::string(queue)});
  if (change.slots) after.slots = *change.slots;
  if (change.slots && !after.slots.empty()) after.jobs = std::ssize(after.slots);
  if (change.slotVariable) after.slotVariable = change.slotVariable;
  after.jobs = change.jobs.value_or(after.jobs);
  // That is -j 0: as many as can be.
  if (change.jobs == kMaxRunningTasks && !after.slots.empty()) after.jobs = std::ssize(after.slots);
  after.paused = change.paused.value_or(after.paused);
  after.durable = change.durable.value_or(after.durable);
  after.memory = change.memory.value_or(after.memory);
  if (after == before) return;
  if (!after.slots.empty() && after.jobs > std::ssize(after.slots)) {
    throw Error(formatted(
        "Cannot run {} tasks at a time in the queue {}: its slots are {}. Name more with --slots",
        after.jobs, visible(queue), visible(joined(after.slots, ","))));
  }
  if (before && before->lendsSlotsToItems() != after.lendsSlotsToItems())
    refuseWhileBatchIsIn(database, queue);
  if (before && after.jobs < before->jobs) checkShrinking(database, after);
  if (change.memory && after.memory > 0) checkMembersFitMemory(database, after);
  database.execute(
      "REPLACE INTO queues (name, jobs, paused, durable, slots, slot_env, memory)"
      " VALUES (?, ?, ?, ?, nullif(?, ''), nullif(?, ''), nullif(?, 0))",
      queue, after.jobs, after.paused, after.durable, joined(after.slots, ","), after.slotVariable,
      after.memory);
}

void checkWeight(Database& database, std::string_view queue, int64_t weight) {
  const int64_t jobs = findQueue(database, queue).value_or(Queue{}).jobs;
  if (weight <= jobs) return;
  throw Error(formatted(
      "Cannot take {} slots: the queue {} has {}. Lower --weight, or raise the queue's --jobs",
      weight, visible(queue), jobs));
}

Lease freeSlots(Database& database, std::string_view queue, int64_t weight) {
  const Queue settings = findQueue(database, queue).value_or(Queue{});
  const SlotsInUse used = slotsInUse(database, queue);
  const std::vector<std::string_view> names = split(used.names, ',');
  const std::set<std::string_view> taken(names.begin(), names.end());
  std::vector<std::string> chosen;
  for (size_t index = 0; std::ssize(chosen) < weight; ++index) {
    std::string name =
        settings.slots.empty() ? std::to_string(index + 1) : settings.slots.at(index);
    if (!taken.contains(name)) chosen.push_back(std::move(name));
  }
  return {joined(chosen, ","), settings.slotVariable};
}

std::optional<std::string> slotVariableOf(Database& database, std::string_view queue) {
  return findQueue(database, queue).value_or(Queue{}).slotVariable;
}

void deleteQueue(Transaction& transaction, std::string_view queue) {
  if (transaction->value<bool>(members("1", "running", ""), queue)) {
    throw Error(
        "Cannot delete the queue: it has tasks that run or wait. Wait for them with bg-wait "
        "--queue, or stop them with bg-kill --queue");
  }
  transaction->execute("DELETE FROM queues WHERE name = ?", queue);
}

void setBatchSlots(Transaction& transaction, std::string_view id,
                   const std::vector<std::string>& held, int64_t wanted) {
  transaction->execute("UPDATE tasks SET slot = ?, weight = ?, slots_wanted = ? WHERE id = ?",
                       joined(held, ","), int64_t{std::ssize(held)}, wanted, id);
}

std::optional<std::string> nextToStart(Database& database, std::string_view queue) {
  const auto [room, memory, first] = openingIn(database, queue);
  if (!first || first->weight > room) return std::nullopt;
  // A batch that has started counts the memory of its further items itself.
  const std::optional<Task> task = memory > 0 ? findTask(database, first->id) : std::nullopt;
  if (task && task->attempt == 0 && !QueueMemory(database, queue, memory).fits(*task))
    return std::nullopt;
  return first->id;
}

bool admitsAtOnce(Database& database, std::string_view queue, const Task& task) {
  const auto [room, memory, first] = openingIn(database, queue);
  return task.weight <= room && (!first || first->priority < task.priority) &&
         (memory == 0 || QueueMemory(database, queue, memory).fits(task));
}

int64_t itemsWithinMemory(Database& database, const Queue& queue, std::string_view batch) {
  const std::optional<Task> task = queue.memory > 0 ? findTask(database, batch) : std::nullopt;
  if (!task) return INT64_MAX;
  QueueMemory memory(database, queue.name, queue.memory);
  const std::optional<int64_t> each = memory.knownNeed(*task);
  const int64_t others = memory.inUse(batch);
  if (!each) return others == 0 ? INT64_MAX : 1;  // It has all of the queue, however it uses that.
  const std::optional<ReadyMember> first = openingIn(database, queue.name).first;
  if (first && std::pair(first->priority, -first->seq) > std::pair(task->priority, -task->seq))
    return 1;
  return std::max<int64_t>(1, (queue.memory - others) / *each);
}

std::optional<std::string> memberToWatch(Database& database, std::string_view queue, int64_t seq) {
  auto older =
      database.value<std::string>(liveMember("AND seq < ?2 ORDER BY seq DESC LIMIT 1"), queue, seq);
  if (older) return older;
  return database.value<std::string>(liveMember("AND seq > ?2 ORDER BY seq DESC LIMIT 1"), queue,
                                     seq);
}

std::optional<std::string> witnessForNewcomer(Database& database, std::string_view queue,
                                              int64_t priority) {
  const std::string blocked = members("1", "queue_order", "AND attempt = 0 AND blockers > 0");
  const std::string outranked =
      members("1", "queue_order", "AND attempt = 0 AND blockers = 0 AND priority < ?2");
  if (!database.value<bool>(blocked + " UNION ALL " + outranked, queue, priority)) {
    return std::nullopt;
  }
  return oldestMember(database, queue);
}

TaskIds concernedByMove(Database& database, std::string_view queue, int64_t seq) {
  TaskIds ids;
  for (const auto& id : {oldestMember(database, queue), oldestMember(database, queue, seq),
                         nextToStart(database, queue)}) {
    if (id) ids.push_back(*id);
  }
  return ids;
}

std::optional<int64_t> highestWaitingPriority(Database& database, std::string_view queue,
                                              int64_t seq) {
  return database.value<int64_t>(
      members("max(priority)", "queue_order", "AND attempt = 0 AND seq <> ?2"), queue, seq);
}

TaskIds waitingInOrder(Database& database, const std::optional<std::string>& queue) {
  return database.column(
      "SELECT id FROM tasks INDEXED BY running WHERE status = 'running' AND attempt = 0"
      " AND (?1 ISNULL OR queue = ?1) ORDER BY queue, held, blockers > 0, priority DESC, seq",
      queue);
}

}  // namespace bg
