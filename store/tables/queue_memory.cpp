#include "store/tables/queue_memory.hpp"

#include <algorithm>

#include "store/base/error.hpp"
#include "store/base/quantities.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

constexpr int kProtocolOfQueueMemory = 4;

// The runs of a name are looked for among its owner's last and the queue's last, so that the length
// of the history does not matter. A run without a limit has only the peak of its largest process,
// which is taken once for each CPU that the run kept busy. One that did not complete may have been
// cut short of its peak, so such runs alone prove nothing.
constexpr std::string_view kPeakOfName =
    "SELECT iif(max(status = 'completed'), max(peak), NULL) FROM (SELECT status,"
    " coalesce(max(memory_peak, 1024 * max_rss_kib), 1024 * max_rss_kib * (1 +"
    "  (user_cpu_ms + system_cpu_ms) * 9 / 10 / (max(end_time - start_time, 100) * coalesce(jobs, "
    "1))"
    " )) AS peak FROM tasks WHERE seq IN ("
    "  SELECT * FROM (SELECT seq FROM tasks INDEXED BY finished_by_name WHERE end_order NOTNULL"
    "   AND name = ?1 COLLATE NOCASE AND owner = ?2 ORDER BY seq DESC LIMIT 10)"
    "  UNION ALL SELECT seq FROM (SELECT seq, name FROM tasks INDEXED BY by_queue"
    "   WHERE queue = ?3 AND end_order NOTNULL ORDER BY seq DESC LIMIT 200) WHERE name = ?1)"
    " AND name = ?1 AND max_rss_kib > 0 ORDER BY seq DESC LIMIT 10)";

void refuseUnheedingMembers(Database& database, std::string_view queue) {
  const auto id = database.value<std::string>(
      "SELECT id FROM tasks INDEXED BY running WHERE status = 'running' AND queue = ?"
      " AND protocol < ? AND supervisor_pid NOTNULL AND (attempt = 0 OR items NOTNULL)",
      queue, kProtocolOfQueueMemory);
  if (!id) return;
  throw Error(formatted(
      "Cannot count the memory of the queue {}: task {} was started by an earlier release of bg, "
      "which would ignore it. Wait for that task, or stop it and use bg-run --rerun",
      visible(queue), *id));
}

}  // namespace

std::optional<int64_t> QueueMemory::peakOfName(const Task& task) {
  const auto [place, isNew] = peaks_.try_emplace({task.name, task.owner});
  if (isNew) {
    Query row = database_.query(std::string(kPeakOfName), task.name, task.owner, queue_);
    if (row.next()) row.into(place->second);
  }
  return place->second;
}

std::optional<int64_t> QueueMemory::knownNeed(const Task& task) {
  const std::optional<int64_t> bytes = task.memoryLimit ? task.memoryLimit : peakOfName(task);
  return bytes ? std::optional(std::min(*bytes, size_)) : std::nullopt;
}

int64_t QueueMemory::inUse(std::string_view except) {
  Query row = database_.query(
      "SELECT id, name, owner, memory_limit, items ->> 'running' FROM tasks INDEXED BY queue_order"
      " WHERE status = 'running' AND queue = ? AND attempt > 0",
      queue_);
  int64_t bytes = 0;
  while (row.next()) {
    Task member;
    int64_t items = 0;
    row.into(member.id, member.name, member.owner, member.memoryLimit, items);
    if (member.id == except) continue;
    const std::optional<int64_t> each = knownNeed(member);
    bytes += each ? *each * std::max<int64_t>(items, 1) : size_;
  }
  return bytes;
}

TaskIds batchesSharingMemory(Database& database, std::string_view queue) {
  if (findQueue(database, queue).value_or(Queue{}).memory == 0) return {};
  return database.column(
      "SELECT id FROM tasks INDEXED BY queue_order WHERE status = 'running' AND queue = ?"
      " AND attempt > 0 AND items NOTNULL",
      queue);
}

void checkMembersFitMemory(Database& database, const Queue& queue) {
  refuseUnheedingMembers(database, queue.name);
  Query large = database.query(
      "SELECT id, memory_limit FROM tasks INDEXED BY running WHERE status = 'running'"
      " AND queue = ? AND attempt = 0 AND memory_limit > ? AND stop_reason ISNULL",
      queue.name, queue.memory);
  if (!large.next()) return;
  const auto id = large.take<std::string>();
  throw Error(formatted(
      "Cannot limit the queue {} to {}: task {} waits for {}. Lower its --memory with bg-edit, or "
      "stop it",
      visible(queue.name), sizeText(queue.memory), id, sizeText(large.take<int64_t>())));
}

void checkFitsMemory(Database& database, std::string_view queue, const Task& task) {
  const bool isEdit = task.seq != 0;
  if (!task.memoryLimit && !isEdit) return;
  const int64_t size = findQueue(database, queue).value_or(Queue{}).memory;
  if (size == 0) return;
  if (isEdit) refuseUnheedingMembers(database, queue);
  if (const int64_t limit = task.memoryLimit.value_or(0); limit > size) {
    throw Error(formatted(
        "Cannot take {} of memory: the queue {} has {}. Lower --memory, or raise the queue's",
        sizeText(limit), visible(queue), sizeText(size)));
  }
}

}  // namespace bg
