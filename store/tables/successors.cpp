#include "store/tables/successors.hpp"

namespace bg {

std::optional<std::string> successorOf(Database& database, std::string_view id) {
  return database.value<std::string>("SELECT rerun_as FROM tasks WHERE id = ?", id);
}

TaskIds lineFrom(Database& database, std::string_view id) {
  return database.column(
      "WITH RECURSIVE line (member) AS (SELECT ?"
      " UNION SELECT rerun_as FROM line JOIN tasks ON id = member WHERE rerun_as NOTNULL)"
      " SELECT member FROM line",
      id);
}

void recordSuccessor(Transaction& transaction, const Task& rerun) {
  transaction->execute("UPDATE tasks SET rerun_as = ? WHERE id = ?", rerun.id, rerun.rerunOf);
}

void bridgeLineOver(Transaction& transaction, std::string_view id) {
  if (const auto successor = successorOf(transaction.database(), id)) {
    transaction->execute("UPDATE tasks SET rerun_as = ? WHERE rerun_as = ?", successor, id);
  }
}

}  // namespace bg
