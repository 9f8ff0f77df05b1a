#include "runtime/upkeep/cleaning.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "runtime/delivery/result.hpp"
#include "runtime/ipc/lifeline.hpp"
#include "runtime/recovery/revival.hpp"
#include "store/base/error.hpp"
#include "store/base/removal.hpp"
#include "store/tables/deletion.hpp"
#include "store/tables/items.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

constexpr size_t kBatchTasks = 512;

// A younger file may belong to a launch that has not committed its row yet.
constexpr int64_t kOrphanAgeSeconds = 3600;

TaskIds deleteWithFiles(Database& database, const TaskIds& ids) {
  TaskIds deleted = deleteFinishedTasks(database, ids);
  // Only now: a crash must not leave a row without its output.
  for (const std::string& id : deleted) {
    database.home().removeTaskFiles(id);
    removeResultCopies(database.home(), id);
  }
  return deleted;
}

}  // namespace

void Cleaner::remove(const std::string& id) {
  batch_.push_back(id);
  if (batch_.size() >= kBatchTasks) flush();
}

void Cleaner::flush() {
  const TaskIds ids = std::exchange(batch_, {});
  if (ids.empty()) return;
  deletedAny_ = true;
  TaskIds deleted;
  if (!fitsOnDisk([&] { deleted = deleteWithFiles(database_, ids); })) {
    releaseReserve(home_);
    // One at a time needs the least log space, and each makes room for the next.
    for (const std::string& id : ids) {
      const auto deleteOne = [&] {
        if (!deleteWithFiles(database_, {id}).empty()) deleted.push_back(id);
      };
      if (fitsOnDisk(deleteOne)) continue;
      // Something else took the reserve. The only room left is that of the doomed files themselves.
      for (const std::string& doomed : ids) home_.removeTaskFiles(doomed);
      deleteOne();
    }
  }
  // Last, when the files have made room.
  for (const std::string& id : deleted) discardItems(database_, id);
}

void Cleaner::finish(bool sweep) {
  flush();
  if (!database().exists()) return;
  if (diskIsFull(home_)) releaseReserve(home_);
  sweepSurroundings(database());
  if (sweep) sweepOrphans();
  // An earlier cleaning may have had no room for this.
  if (deletedAny_ || diskIsFull(home_)) fitsOnDisk([&] { shrinkDatabase(database()); });
  // A supervisor of an earlier release cannot borrow, and may be waiting for room to record its
  // end.
  keepReserve(home_, diskIsFull(home_) ? kReserveBytes / 2 : kReserveBytes);
}

void Cleaner::sweepOrphans() {
  for (const std::string& id : unrecordedBatches(database())) {
    // In this order: a launch holds its lifeline until its row is there.
    if (isSupervised(home_, id) || taskExists(database(), id)) continue;
    deletedAny_ = true;
    fitsOnDisk([&] { discardItems(database(), id); });
  }
  for (const std::string& folder : {home_.outputs(), home_.lifelines()}) {
    for (const std::string& name : listDirectory(folder)) {
      const std::string id = name.substr(0, name.find('.'));
      if (!isTaskId(id) || taskExists(database(), id) || isSupervised(home_, id)) continue;
      const std::string path = formatted("{}/{}", folder, name);
      struct stat facts {};
      if (lstat(path.c_str(), &facts) == 0 &&
          unixMillis() / 1000 - facts.st_mtime > kOrphanAgeSeconds &&
          staysUnrecorded(database(), id)) {
        removeWhatever(path);
      }
    }
  }
}

}  // namespace bg
