#include "store/sqlite/migrations.hpp"

#include <array>

#include "store/base/error.hpp"

namespace bg {
namespace {

constexpr std::array kMigrations{
#include "migrations.inc"
};

}  // namespace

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
  for (int applied = schemaVersion(database); applied < latestSchemaVersion(); ++applied) {
    database.executeScript(kMigrations.at(static_cast<size_t>(applied)));
    database.executeScript(formatted("PRAGMA user_version = {}", applied + 1));
  }
}

}  // namespace bg
