#pragma once

namespace bg {

/// Sets SQLite up for a process that has one thread and lives for a millisecond. Call before the
/// first connection; later calls do nothing.
void tuneSqlite();

}  // namespace bg
