#pragma once

#include "store/sqlite/database.hpp"

namespace bg {

/// The number of the last migration that this build embeds.
int latestSchemaVersion();

/// The number of the last migration applied to a store; 0 for an empty file.
int schemaVersion(Database& database);

/// True also at version 0 for a store that was loaded from a dump, which leaves the version out.
bool hasTasksTable(Database& database);

/// Throws if a later release has migrated the store.
void refuseNewerSchema(Database& database);

/// Applies the migrations that are missing. Inside a transaction, racing callers apply each once.
/// Throws while a supervisor of 0.1 lives, so that the transaction leaves the store as it was.
void migrate(Database& database);

}  // namespace bg
