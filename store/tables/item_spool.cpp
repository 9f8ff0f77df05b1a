#include "store/tables/item_spool.hpp"

#include "store/base/error.hpp"
#include "store/base/format.hpp"

namespace bg {
namespace {

/// A StoreError would blame the store's disk.
template <typename Work>
auto inTemporaryFile(const Work& work) {
  try {
    return work();
  } catch (const StoreError&) {
    throw Error(
        "Cannot put the items in order: a temporary file cannot be written. Set TMPDIR to a folder "
        "with room");
  }
}

}  // namespace

ItemSpool::ItemSpool(Database& database) : database_(database) {
  database_.executeScript(
      "PRAGMA temp_store = FILE; PRAGMA temp.journal_mode = OFF; DROP TABLE IF EXISTS temp.spool;"
      "CREATE TEMP TABLE spool (n INTEGER PRIMARY KEY, value, batch, status, exit_code, error,"
      " start_time, end_time, attempt, slot, params, telemetry, max_rss_kib, key)");
}

ItemSpool::~ItemSpool() {
  try {
    database_.executeScript("DROP TABLE temp.spool");
  } catch (const StoreError&) {
    // It goes with the connection.
  }
}

void ItemSpool::add(const Item& item, const Key& key) {
  Query insert = database_.query(
      "INSERT INTO temp.spool VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", item.number,
      Blob{item.value}, item.batch, item.statusName(), item.exitCode, item.error, item.startTime,
      item.endTime, item.attempt, item.slot, item.paramsJson, item.telemetryJson, item.maxRssKib);
  std::visit([&](const auto& value) { insert.bind(value); }, key);
  inTemporaryFile([&] { return insert.execute(); });
}

void ItemSpool::forEach(bool descending, const std::function<bool(const Item&)>& visit) {
  Query row = database_.query(
      formatted("SELECT * FROM temp.spool ORDER BY key ISNULL, typeof(key) = 'text', key {}, n",
                descending ? "DESC" : "ASC"));
  for (Item item; inTemporaryFile([&] { return row.next(); });) {
    row.into(item.number, item.value, item.batch);
    item.status = statusNamed(row.take<std::string>());
    row.into(item.exitCode, item.error, item.startTime, item.endTime, item.attempt, item.slot,
             item.paramsJson, item.telemetryJson, item.maxRssKib);
    if (!visit(item)) return;
  }
}

}  // namespace bg
