#include "store/tables/queues.hpp"

#include <set>

#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/tables/old_tasks.hpp"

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
  row.into(queue.jobs, queue.paused, queue.durable, queue.slotVariable);
  const auto names = row.take<std::string>();
  for (const std::string_view name : split(names, ',')) queue.slots.emplace_back(name);
}

/// Without its counts.
std::optional<Queue> findQueue(Database& database, std::string_view name) {
  Query row = database.query(
      "SELECT jobs, paused, durable, slot_env, slots FROM queues WHERE name = ?", name);
  if (!row.next()) return std::nullopt;
  Queue queue{.name = std::string(name)};
  readSettings(row, queue);
  return queue;
}

struct SlotsInUse {
  int64_t count = 0;  ///< It includes those that the queue has since lost or renamed.
  std::string names;
};

SlotsInUse slotsInUse(Database& database, std::string_view queue) {
  Query row = database.query(
      members("sum(weight), group_concat(slot)", "queue_order", "AND attempt > 0"), queue);
  SlotsInUse used;
  if (row.next()) row.into(used.count, used.names);
  return used;
}

/// How much weight may start now.
int64_t roomIn(Database& database, std::string_view name) {
  const std::optional<Queue> queue = findQueue(database, name);
  return queue && !queue->paused ? queue->jobs - slotsInUse(database, name).count : 0;
}

struct ReadyMember {
  std::string id;
  int64_t priority = 0;
  int64_t weight = 1;
};

std::optional<ReadyMember> firstReady(Database& database, std::string_view queue) {
  Query row = database.query(members("id, priority, weight", "queue_order",
                                     "AND attempt = 0 AND blockers = 0 AND stop_reason ISNULL"
                                     " ORDER BY priority DESC, seq LIMIT 1"),
                             queue);
  if (!row.next()) return std::nullopt;
  ReadyMember first;
  row.into(first.id, first.priority, first.weight);
  return first;
}

std::optional<std::string> oldestMember(Database& database, std::string_view queue,
                                        int64_t afterSeq = 0) {
  return database.value<std::string>(liveMember("AND seq > ?2 ORDER BY seq LIMIT 1"), queue,
                                     afterSeq);
}

void checkShrinking(Database& database, const Queue& queue) {
  Query heavy = database.query(members("id, weight", "queue_order",
                                       "AND attempt = 0 AND weight > ?2 AND stop_reason ISNULL"),
                               queue.name, queue.jobs);
  if (!heavy.next()) return;
  const auto id = heavy.take<std::string>();
  throw Error(formatted(
      "Cannot shrink the queue {} to {}: task {} waits for {} slots. Lower its --weight with "
      "bg-edit, or stop it",
      visible(queue.name), queue.jobs, id, heavy.take<int64_t>()));
}

}  // namespace

std::vector<Queue> listQueues(Database& database) {
  std::vector<Queue> queues;
  Query row = database.query(
      "SELECT queues.name, total(attempt > 0), total(attempt = 0),"
      " queues.jobs, paused, queues.durable, slot_env, slots FROM queues"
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
  if (change.slots) refuseInOldQueue(database, "--slots", queue);
  if (change.slotVariable) refuseInOldQueue(database, "--slot-env", queue);
  if (change.durable == true) refuseInOldQueue(database, "--durable", queue);
  const std::optional<Queue> before = findQueue(database, queue);
  Queue after = before.value_or(Queue{.name = std::string(queue)});
  if (change.slots) after.slots = *change.slots;
  if (change.slots && !after.slots.empty()) after.jobs = std::ssize(after.slots);
  if (change.slotVariable) after.slotVariable = change.slotVariable;
  after.jobs = change.jobs.value_or(after.jobs);
  after.paused = change.paused.value_or(after.paused);
  after.durable = change.durable.value_or(after.durable);
  if (after == before) return;
  if (!after.slots.empty() && after.jobs > std::ssize(after.slots)) {
    throw Error(formatted(
        "Cannot run {} tasks at a time in the queue {}: its slots are {}. Name more with --slots",
        after.jobs, visible(queue), visible(joined(after.slots, ","))));
  }
  if (before && after.jobs < before->jobs) checkShrinking(database, after);
  database.execute(
      "REPLACE INTO queues (name, jobs, paused, durable, slots, slot_env)"
      " VALUES (?, ?, ?, ?, nullif(?, ''), nullif(?, ''))",
      queue, after.jobs, after.paused, after.durable, joined(after.slots, ","), after.slotVariable);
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

std::optional<std::string> nextToStart(Database& database, std::string_view queue) {
  const int64_t room = roomIn(database, queue);
  const std::optional<ReadyMember> first = room > 0 ? firstReady(database, queue) : std::nullopt;
  return first && first->weight <= room ? std::optional(first->id) : std::nullopt;
}

bool admitsAtOnce(Database& database, std::string_view queue, int64_t priority, int64_t weight) {
  if (roomIn(database, queue) < weight) return false;
  const std::optional<ReadyMember> first = firstReady(database, queue);
  return !first || first->priority < priority;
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
