#include "store/tables/task_names.hpp"

#include <array>
#include <utility>

namespace bg {

namespace {

// ?3 is the owner and ?4 the project.
constexpr auto kRings = std::to_array<std::pair<Ring, std::string_view>>(
    {{Ring::Mine, "?4 NOTNULL AND owner = ?3 AND project = ?4"},
     {Ring::MineAnywhere, "owner = ?3 AND (project ISNULL OR ?4 ISNULL)"},
     {Ring::Others, "owner <> ?3 AND (project ISNULL OR project = ?4)"},
     {Ring::Elsewhere, "project IS NOT ?4"}});

// The rest of Ring::Mine. Joined to it by OR, it would keep the index from finding an owner's
// newest without reading all of that name.
constexpr std::string_view kShared = "owner <> ?3 AND project = ?4 AND project_file NOTNULL";

}  // namespace

std::optional<NamedTasks> nearestTasksNamed(Database& database, const NameQuery& query) {
  // The running first: a task that ends in between is then found among the finished.
  constexpr auto kStates = std::to_array<std::pair<std::string_view, int>>(
      {{"running WHERE status = 'running'", -1}, {"finished_by_name WHERE end_order NOTNULL", 1}});
  for (const auto& [ring, inRing] : kRings) {
    for (const auto& [inState, limit] : kStates) {
      constexpr std::string_view kNewest =
          "SELECT * FROM (SELECT seq FROM tasks INDEXED BY {} AND name = ?1 COLLATE NOCASE"
          " AND (?2 OR name = ?1) AND {} ORDER BY seq DESC LIMIT {})";
      std::string found = formatted(kNewest, inState, inRing, limit);
      if (ring == Ring::Mine && query.project)
        found += " UNION ALL " + formatted(kNewest, inState, kShared, limit);
      TaskIds ids = database.column(
          formatted("SELECT id FROM tasks WHERE seq IN ({}) ORDER BY seq DESC LIMIT {}", found,
                    limit),
          query.name, query.letterCase == LetterCase::Any, query.owner, query.project);
      if (!ids.empty()) return NamedTasks{ring, std::move(ids)};
    }
  }
  return std::nullopt;
}

std::optional<NamedTasks> nearestLastTask(Database& database, const NameQuery& query,
                                          std::string_view runningExcept) {
  for (const auto& [ring, inRing] : kRings) {
    if (ring == Ring::Others) continue;
    TaskIds ids =
        database.column(formatted("SELECT id FROM tasks INDEXED BY by_owner WHERE owner = ?3 AND {}"
                                  " AND NOT (id = ?1 AND status = ?2) ORDER BY seq DESC LIMIT 1",
                                  inRing),
                        runningExcept, nameOf(Status::Running), query.owner, query.project);
    if (!ids.empty()) return NamedTasks{ring, std::move(ids)};
  }
  return std::nullopt;
}

TaskIds runningOwnOrShared(Database& database, std::string_view owner, std::string_view place,
                           const std::optional<std::string>& queue) {
  return database.column(
      "SELECT id FROM tasks INDEXED BY running WHERE status = 'running'"
      " AND (owner = ?1 OR project_file NOTNULL) AND coalesce(project, launched_from) = ?2"
      " AND (?3 ISNULL OR queue = ?3) ORDER BY seq",
      owner, place, queue);
}

std::vector<std::string> namesInUse(Database& database) {
  return database.column(
      "SELECT DISTINCT name FROM (SELECT name FROM tasks INDEXED BY running"
      " WHERE status = 'running' UNION ALL SELECT name FROM"
      " (SELECT name FROM tasks WHERE end_order NOTNULL ORDER BY end_order DESC LIMIT 200))");
}

}  // namespace bg
