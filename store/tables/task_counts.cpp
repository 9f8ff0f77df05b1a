#include "store/tables/task_counts.hpp"

#include "store/base/format.hpp"

namespace bg {

FinishedCounts countFinished(Database& database, const std::optional<std::string>& owner) {
  Query row = database.query(
      formatted("SELECT (SELECT count(*) FROM tasks WHERE end_order NOTNULL AND {0}) - count(*),"
                " sum(status = 'failed'), sum(status = 'killed')"
                " FROM tasks INDEXED BY unsuccessful WHERE error NOTNULL AND {0}",
                owner ? "owner = ?1" : "?1 ISNULL"),
      owner);
  FinishedCounts counts;
  if (row.next()) row.into(counts.completed, counts.failed, counts.killed);
  return counts;
}

}  // namespace bg
