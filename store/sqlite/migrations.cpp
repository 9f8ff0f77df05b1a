#include "store/sqlite/migrations.hpp"

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>

#include <algorithm>
#include <array>

#include "store/base/error.hpp"
#include "store/base/file.hpp"
#include "store/base/strings.hpp"

namespace bg {
namespace {

constexpr std::array kMigrations{
#include "migrations.inc"
};

constexpr const char* kSchemaParts =
    "SELECT m.name || '.' || coalesce(c.name, '') FROM sqlite_master m"
    " LEFT JOIN pragma_table_info(m.name) c ON m.type = 'table'";

/// The last version of which the database has every table, column and index.
int versionByShape(Database& database) {
  const std::vector<std::string> parts = database.column(kSchemaParts);
  SQLite::Database model(":memory:", SQLite::OPEN_READWRITE);
  int version = 0;
  for (int applied = 1; applied <= latestSchemaVersion(); ++applied) {
    model.exec(kMigrations.at(static_cast<size_t>(applied - 1)));
    bool hasAll = true;
    for (SQLite::Statement part(model, kSchemaParts); hasAll && part.executeStep();) {
      hasAll = std::ranges::count(parts, part.getColumn(0).getString()) > 0;
    }
    if (hasAll) version = applied;
  }
  return version;
}

/// Their supervisors would apply rules to other tasks' rows that no longer hold. One that has died
/// is no hindrance: its task is lost like any other.
void refuseUnsupportedSupervisors(Database& database) {
  std::vector<std::string> ids;
  std::vector<std::string> pids;
  for (Query row = database.query("SELECT id, supervisor_pid FROM tasks"
                                  " WHERE status = 'running' AND protocol ISNULL");
       row.next();) {
    const auto id = row.take<std::string>();
    // A lifeline opens only while its supervisor reads it.
    if (!tryOpen(database.home().lifeline(id), O_WRONLY | O_NONBLOCK)) continue;
    ids.push_back(id);
    pids.push_back(std::to_string(row.take<int64_t>()));
  }
  if (ids.empty()) return;
  throw Error(formatted(
      "Cannot upgrade the store {}: tasks of bg 0.1 still run or wait in it ({}). Let them end, "
      "or stop them with: kill {}",
      database.home().root(), joined(ids, ", "), joined(pids, " ")));
}

}  // namespace

bool hasTasksTable(Database& database) {
  return database.value<int>("SELECT 1 FROM sqlite_master WHERE name = 'tasks'").has_value();
}

int latestSchemaVersion() {
  return kMigrations.size();
}

int schemaVersion(Database& database) {
  return database.value<int>("PRAGMA user_version").value_or(0);
}

void refuseNewerSchema(Database& database) {
  const int version = schemaVersion(database);
  if (version <= latestSchemaVersion()) return;
  throw Error(formatted(
      "Cannot use the store {}: its schema (version {}) is newer than this bg knows (version {}). "
      "Upgrade bg, or set BG_HOME to another folder",
      database.home().root(), version, latestSchemaVersion()));
}

void migrate(Database& database) {
  refuseNewerSchema(database);
  if (schemaVersion(database) == 0 && hasTasksTable(database)) {
    database.executeScript(formatted("PRAGMA user_version = {}", versionByShape(database)));
  }
  for (int applied = schemaVersion(database); applied < latestSchemaVersion(); ++applied) {
    database.executeScript(kMigrations.at(static_cast<size_t>(applied)));
    database.executeScript(formatted("PRAGMA user_version = {}", applied + 1));
  }
  refuseUnsupportedSupervisors(database);
}

}  // namespace bg
