#pragma once

#include <cstdint>

#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

namespace bg {

/// Deletes finished tasks and their files, in batches, also on a full disk.
class Cleaner {
 public:
  explicit Cleaner(const Home& home) : home_(home), database_(home) {}

  Database& database() { return database_; }

  /// The task is deleted now or by a later call.
  void remove(const std::string& id);

  /// Deletes the rest, and returns the database's free space to the file system. With `sweep`, also
  /// deletes the files that crashes have left without a row.
  void finish(bool sweep);

 private:
  void flush();
  void sweepOrphans();

  Home home_;
  Database database_;
  TaskIds batch_;
  bool deletedAny_ = false;
};

}  // namespace bg
