#pragma once

namespace bg {

/// Whether the linked SQLite is of a release that bg's tests run on. Only there does bg rely on how
/// it keeps its log and the log's index.
bool isTestedSqlite();

/// Sets SQLite up for a process that has one thread and lives for a millisecond. Call before the
/// first connection; later calls do nothing.
void tuneSqlite();

}  // namespace bg
