#include "store/tables/item_steps.hpp"

#include <cstdlib>

#include "store/base/format.hpp"

namespace bg {

std::optional<int64_t> stepThroughItems(Database& database, std::string_view id,
                                        const std::optional<std::string>& status, int64_t from,
                                        int64_t steps) {
  const bool back = steps < 0;
  return database.value<int64_t>(
      formatted("SELECT {}(n) FROM (SELECT n FROM items {} AND task_id = ?1 AND n {} ?2"
                " ORDER BY n {} LIMIT ?3)",
                back ? "min" : "max",
                status ? "INDEXED BY open_items WHERE start_time NOTNULL"
                         " AND status <> 'completed' AND status = ?4"
                       : "WHERE ?4 ISNULL",
                back ? "<" : ">", back ? "DESC" : "ASC"),
      id, from, std::abs(steps), status);
}

}  // namespace bg
