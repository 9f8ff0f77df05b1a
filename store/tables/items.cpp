#include "store/tables/items.hpp"

#include <algorithm>
#include <span>

#include "store/base/format.hpp"
#include "store/base/quantities.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

constexpr std::string_view kOpenItems =
    "items INDEXED BY open_items WHERE start_time NOTNULL AND status <> 'completed' AND";

Item readItem(Query& row, std::string_view id) {
  Item item{.batch = std::string(id)};
  row.into(item.number, item.value);
  item.status = statusNamed(row.take<std::string>());
  row.into(item.exitCode, item.error, item.startTime, item.endTime, item.attempt, item.slot,
           item.outputFrom, item.outputTo, item.paramsJson, item.telemetryJson, item.maxRssKib);
  return item;
}

void addGridValues(std::vector<Item>& page, Database& database, std::string_view id) {
  if (page.empty() || !page.front().paramsJson) return;
  const std::optional<Recipe> recipe = findRecipe(database, id);
  if (!recipe || recipe->gridsOnly || recipe->listHasColumns) return;
  for (Item& item : page) {
    item.gridValues = database.value<std::string>(
        "SELECT group_concat(value, ' ') FROM json_each(?)", item.paramsJson);
  }
}

/// Puts in `page` what the batch `id` has made of its items.
void overlay(std::vector<Item>& page, Database& database, std::string_view id, bool running) {
  const auto most = std::ssize(page);
  for (auto item = page.begin(); item != page.end();) {
    std::vector<Item> later = readIntactItems(database, id, {.after = item->number - 1}, most);
    if (later.empty()) return;
    for (Item& again : later) {
      item = std::ranges::lower_bound(item, page.end(), again.number, {}, &Item::number);
      if (item == page.end()) return;
      if (again.status || running) *item = std::move(again);
      ++item;
    }
  }
}

/// "2 of 90 items failed: #3 a.wav (Exited with code 1), …"
std::string describeFailures(Database& database, std::string_view id, const ItemCounts& counts) {
  constexpr int kMostNamed = 3;
  constexpr size_t kLongestQuote = 60;
  std::vector<std::string> names;
  for (const Item& item : readItems(database, id, {.statuses = {"failed"}}, kMostNamed)) {
    names.push_back(formatted("#{} {} ({})", item.number,
                              validUtf8(abbreviated(item.tag(), kLongestQuote)),
                              abbreviated(item.error.value_or(""), kLongestQuote)));
  }
  if (!names.empty() && counts.failed > std::ssize(names)) names.emplace_back("…");
  std::string text = formatted("{} of {} failed", counts.failed, counted(counts.total, "item"));
  if (counts.waiting() > 0) text += formatted(" and {} never started", counts.waiting());
  return names.empty() ? text : text + ": " + joined(names, ", ");
}

}  // namespace

int64_t insertItems(Database& database, std::string_view id, const ItemSource& source) {
  int64_t total = 0;
  for (std::vector<Item> page; !(page = source(database)).empty(); total += std::ssize(page)) {
    Transaction transaction(database, Transaction::Durability::Bulk);
    for (const Item& item : page) {
      Query insert =
          database.query("INSERT INTO items (task_id, n, params, value) VALUES (?, ?, ?, ?)", id,
                         item.number, item.paramsJson);
      // Many SQL clients fail on text that is not UTF-8.
      if (validUtf8(item.value) == item.value) {
        insert.bind(item.value);
      } else {
        insert.bind(Blob{item.value});
      }
      insert.execute();
    }
    transaction.commit();
  }
  return total;
}

std::vector<Item> readItems(Database& database, std::string_view id, const ItemFilter& filter,
                            int64_t most) {
  constexpr size_t kPageBytes = size_t{1} << 20;
  const std::vector<std::string>& statuses = filter.statuses;
  const bool indexed =
      statuses.size() == 1 && statuses[0] != "waiting" && statuses[0] != "completed";
  const std::string condition = statuses.empty() ? ""
                                : indexed        ? "AND status = ?4"
                                                 : "AND instr(?4, status)";
  Query row = database.query(
      formatted("SELECT n, value, status, exit_code, error, start_time, end_time, attempt, slot,"
                " output_from, output_to, params, telemetry, max_rss_kib FROM {} task_id = ?1 AND "
                "n > ?2 {} ORDER BY n LIMIT ?3",
                indexed ? kOpenItems : "items WHERE", condition),
      id, filter.after, most);
  if (!statuses.empty()) row.bind(joined(statuses, " "));
  std::vector<Item> page;
  const auto sizeOf = [](const std::optional<std::string>& text) {
    return text ? text->size() : 0;
  };
  for (size_t bytes = 0; bytes < kPageBytes && row.next();) {
    const Item& item = page.emplace_back(readItem(row, id));
    bytes += item.value.size() + sizeOf(item.paramsJson) + sizeOf(item.telemetryJson);
  }
  addGridValues(page, database, id);
  return page;
}

std::vector<Item> readIntactItems(Database& database, std::string_view id, const ItemFilter& filter,
                                  int64_t most) {
  std::vector<Item> page = readItems(database, id, filter, most);
  // Asked second: a batch's row is deleted before its items are.
  if (!database.value<bool>("SELECT 1 FROM tasks WHERE id = ?", id)) {
    throw Error(formatted("Cannot read the items of {}: it was cleaned away meanwhile", id));
  }
  return page;
}

void forEachItem(Database& database, const BatchLine& line, ItemFilter filter,
                 const std::function<bool(const Item&)>& visit) {
  // In a line, an item's status is known only once the later batches have been read.
  const std::vector<std::string> statuses = filter.statuses;
  if (line.ids.size() > 1) filter.statuses.clear();
  const auto visitIfWanted = [&](const Item& item) {
    return (!statuses.empty() && std::ranges::count(statuses, item.statusName()) == 0) ||
           visit(item);
  };
  // A small page first, since a follower often wants only one item.
  for (int64_t most = 8;; most = std::min<int64_t>(most * 8, 4096)) {
    std::vector<Item> page = readIntactItems(database, line.ids.front(), filter, most);
    if (page.empty()) return;
    for (const std::string& later : std::span(line.ids).subspan(1)) {
      overlay(page, database, later, line.running && later == line.ids.back());
    }
    if (!std::ranges::all_of(page, visitIfWanted)) return;
    filter.after = page.back().number;
  }
}

void updateItem(Transaction& transaction, std::string_view id, const Item& item) {
  transaction->execute(
      "UPDATE items SET status = ?, exit_code = ?, error = ?, start_time = ?, end_time = ?,"
      " attempt = ?, slot = ?, output_from = ?, output_to = ?, max_rss_kib = ?,"
      " telemetry = iif(attempt = ?6, telemetry, NULL) WHERE task_id = ? AND n = ?",
      item.statusName(), item.exitCode, item.error, item.startTime, item.endTime, item.attempt,
      item.slot, item.outputFrom, item.outputTo, item.maxRssKib, id, item.number);
}

std::optional<int64_t> batchJobs(Database& database, std::string_view id) {
  return database.value<int64_t>(
      "SELECT jobs * (stop_reason ISNULL) FROM tasks WHERE id = ? AND status = 'running'", id);
}

void recordBatchProgress(Transaction& transaction, std::string_view id, const ItemCounts& counts,
                         int64_t bytesUnsaved) {
  transaction->execute("UPDATE tasks SET items = ? WHERE id = ?", counts.json(), id);
  if (bytesUnsaved == 0) return;
  transaction->execute("UPDATE tasks SET bytes_unsaved = ?1, bytes_dropped = ?1 WHERE id = ?2",
                       bytesUnsaved, id);
}

void requeueItemsInFlight(Transaction& transaction, std::string_view id) {
  const auto json = transaction->value<std::string>("SELECT items FROM tasks WHERE id = ?", id);
  if (!json) return;
  ItemCounts counts = ItemCounts::fromJson(*json);
  const int requeued = transaction->execute(
      formatted("UPDATE items SET status = 'waiting', exit_code = NULL, error = NULL,"
                " start_time = NULL, end_time = NULL, attempt = NULL, slot = NULL,"
                " output_from = NULL, output_to = NULL, telemetry = NULL, max_rss_kib = NULL"
                " WHERE task_id = ?1 AND"
                " n IN (SELECT n FROM {} task_id = ?1 AND status IN ('running', 'killed'))",
                kOpenItems),
      id);
  counts.failed -= requeued - std::exchange(counts.running, 0);
  recordBatchProgress(transaction, id, counts, 0);
}

void settleItems(Transaction& transaction, Task& batch) {
  ItemCounts counts;
  std::optional<std::string> listFault;
  {
    Query row = transaction->query(
        "SELECT items, bytes_unsaved, json_extract(items, '$.error') FROM tasks WHERE id = ?",
        batch.id);
    row.next();
    counts = ItemCounts::fromJson(row.take<std::string>());
    batch.output.addUnsaved(row.take<int64_t>() - batch.output.unsaved);
    row.into(listFault);
  }
  Outcome& outcome = batch.outcome.value();
  transaction->execute(
      formatted("UPDATE items SET status = ?2, error = ?3, end_time = ?4 WHERE task_id = ?1 AND"
                " n IN (SELECT n FROM {} task_id = ?1 AND status = 'running')",
                kOpenItems),
      batch.id, nameOf(outcome.status() == Status::Killed ? Status::Killed : Status::Failed),
      outcome.error, batch.endTime);
  counts.failed += std::exchange(counts.running, 0);
  recordBatchProgress(transaction, batch.id, counts, 0);

  if (outcome.reason == Reason::Exited && outcome.error) {
    outcome.error =
        listFault ? *listFault : describeFailures(transaction.database(), batch.id, counts);
  } else if (outcome.error && batch.startTime) {
    *outcome.error +=
        formatted("; {} of {} completed", counts.completed, counted(counts.total, "item"));
  }
}

TaskIds unrecordedBatches(Database& database) {
  TaskIds ids;
  for (std::optional<std::string> id = "";
       (id =
            database.value<std::string>("SELECT min(task_id) FROM items WHERE task_id > ?", id));) {
    if (!database.value<bool>("SELECT 1 FROM tasks WHERE id = ?", id)) ids.push_back(*id);
  }
  return ids;
}

}  // namespace bg
