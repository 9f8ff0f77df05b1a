#include "store/sqlite/migrations.hpp"

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>

#include <algorithm>
#include <array>

#include "store/base/error.hpp"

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
}

}  // namespace bg
