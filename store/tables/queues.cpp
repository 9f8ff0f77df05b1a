#include "store/tables/queues.hpp"

#include "store/base/error.hpp"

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

bool hasFreeSlot(Database& database, std::string_view queue) {
  const auto jobs =
      database.value<int64_t>("SELECT jobs FROM queues WHERE name = ? AND NOT paused", queue);
  return jobs && database.value<int64_t>(members("count(*)", "queue_order", "AND attempt > 0"),
                                         queue) < jobs;
}

Query firstReady(Database& database, std::string_view queue) {
  return database.query(members("id, priority", "queue_order",
                                "AND attempt = 0 AND blockers = 0 AND stop_reason ISNULL"
                                " ORDER BY priority DESC, seq LIMIT 1"),
                        queue);
}

}  // namespace

std::vector<Queue> listQueues(Database& database) {
  std::vector<Queue> queues;
  Query row = database.query(
      "SELECT queues.name, jobs, paused, total(attempt > 0), total(attempt = 0) FROM queues"
      " LEFT JOIN tasks ON queue = queues.name AND status = 'running'"
      " GROUP BY queues.name ORDER BY queues.name");
  while (row.next()) {
    Queue& queue = queues.emplace_back();
    row.into(queue.name, queue.jobs, queue.paused, queue.active, queue.waiting);
  }
  return queues;
}

bool queueExists(Database& database, std::string_view queue) {
  return database.value<bool>("SELECT 1 FROM queues WHERE name = ?", queue).has_value();
}

bool isPaused(Database& database, std::string_view queue) {
  return database.value<bool>("SELECT paused FROM queues WHERE name = ?", queue).value_or(false);
}

void configureQueue(Transaction& transaction, std::string_view queue, std::optional<int64_t> jobs,
                    std::optional<bool> paused) {
  transaction->execute(
      "INSERT INTO queues (name, jobs, paused) VALUES (?1, coalesce(?2, 1), coalesce(?3, 0))"
      " ON CONFLICT (name) DO UPDATE SET jobs = coalesce(?2, jobs), paused = coalesce(?3, paused)"
      " WHERE jobs <> ?2 OR paused <> ?3",
      queue, jobs, paused);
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
  if (!hasFreeSlot(database, queue)) return std::nullopt;
  Query first = firstReady(database, queue);
  if (!first.next()) return std::nullopt;
  return first.take<std::string>();
}

bool admitsAtOnce(Database& database, std::string_view queue, int64_t priority) {
  if (!hasFreeSlot(database, queue)) return false;
  Query first = firstReady(database, queue);
  if (!first.next()) return true;
  first.take<std::string>();
  return first.take<int64_t>() < priority;
}

std::optional<std::string> memberToWatch(Database& database, std::string_view queue, int64_t seq) {
  auto older = database.value<std::string>(
      members("id", "running", "AND seq < ?2 ORDER BY seq DESC LIMIT 1"), queue, seq);
  if (older) return older;
  return database.value<std::string>(
      members("id", "running", "AND seq > ?2 ORDER BY seq DESC LIMIT 1"), queue, seq);
}

std::optional<std::string> witnessForNewcomer(Database& database, std::string_view queue,
                                              int64_t priority) {
  const std::string blocked = members("1", "queue_order", "AND attempt = 0 AND blockers > 0");
  const std::string outranked =
      members("1", "queue_order", "AND attempt = 0 AND blockers = 0 AND priority < ?2");
  if (!database.value<bool>(blocked + " UNION ALL " + outranked, queue, priority)) {
    return std::nullopt;
  }
  return database.value<std::string>(members("id", "running", "ORDER BY seq LIMIT 1"), queue);
}

}  // namespace bg
