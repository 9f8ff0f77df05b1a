#pragma once

#include <string>

namespace bg {

/// Whether the linked SQLite is of a release that bg's tests run on. Only there does bg rely on how
/// it keeps its log's index.
bool isTestedSqlite();

/// Sets SQLite up for a process that has one thread and lives for a millisecond. Call before the
/// first connection; later calls do nothing.
void tuneSqlite();

/// SQLite syncs the store's folder once for each connection, in case that connection made the log.
/// This spares the next sync that wait if the log holds frames, since whoever wrote those has
/// synced the folder. Call while connected, when nobody can delete the log.
void skipFolderSyncIfDone(const std::string& logPath);

}  // namespace bg
