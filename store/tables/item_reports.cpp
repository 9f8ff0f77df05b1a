#include "store/tables/item_reports.hpp"

namespace bg {

std::optional<std::string> findItemReport(Database& database, std::string_view batch,
                                          const ItemAttempt& item) {
  return database.value<std::string>(
      "SELECT iif(telemetry ISNULL OR attempt < ?3, '{}', telemetry) FROM items WHERE task_id = ?1"
      " AND n = ?2 AND status = 'running' AND attempt <= ifnull(?3, attempt)",
      batch, item.number, item.attempt);
}

void setItemReport(Transaction& transaction, std::string_view batch, const ItemAttempt& item,
                   const std::optional<std::string>& json) {
  transaction->execute(
      "UPDATE items SET telemetry = ?4, attempt = ifnull(?3, attempt) WHERE task_id = ?1 AND n = ?2"
      " AND (?4 NOTNULL OR attempt < ?3)",
      batch, item.number, item.attempt, json);
}

}  // namespace bg
