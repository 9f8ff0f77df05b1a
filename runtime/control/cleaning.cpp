#include "runtime/control/cleaning.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "runtime/delivery/result.hpp"
#include "runtime/ipc/lifeline.hpp"
#include "runtime/tasks/revival.hpp"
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

/// False if the disk was too full for `work`.
template <typename Work>
bool fits(const Work& work) {
  try {
    work();
    return true;
  } catch (const StoreError& error) {
    if (error.cause() != StoreError::Cause::Full) throw;
    return false;
  }
}

void deleteWithFiles(Database& database, const TaskIds& ids) {
  deleteFinishedTasks(database, ids);
  // Only now: a crash must not leave a row without its output.
  for (const std::string& id : ids) {
    database.home().removeTaskFiles(id);
    unlink(resultCopyPath(database.home(), id).c_str());
  }
}

}  // namespace

Cleaner::Cleaner(const Home& home) : home_(home) {
  if (fits([&] { database_.emplace(home); })) return;
  unlink(home.reserve().c_str());
  database_.emplace(home);
}

void Cleaner::remove(const std::string& id) {
  batch_.push_back(id);
  if (batch_.size() >= kBatchTasks) flush();
}

void Cleaner::flush() {
  const TaskIds ids = std::exchange(batch_, {});
  if (ids.empty()) return;
  deletedAny_ = true;
  if (fits([&] { deleteWithFiles(database(), ids); })) return;
  // One at a time needs the least log space, and each makes room for the next.
  unlink(home_.reserve().c_str());
  for (const std::string& id : ids) {
    if (fits([&] { deleteWithFiles(database(), {id}); })) continue;
    // Something else took the reserve. The only room left is that of the doomed output itself.
    for (const std::string& doomed : ids) unlink(home_.output(doomed).c_str());
    deleteWithFiles(database(), {id});
  }
}

void Cleaner::finish(bool sweep) {
  flush();
  if (!database().exists()) return;
  sweepSurroundings(database());
  if (sweep) sweepOrphans();
  if (deletedAny_) fits([&] { shrinkDatabase(database()); });
  home_.keepReserve();
}

void Cleaner::sweepOrphans() {
  for (const std::string& id : unrecordedBatches(database())) {
    // In this order: a launch holds its lifeline until its row is there.
    if (isSupervised(home_, id) || taskExists(database(), id)) continue;
    deletedAny_ = true;
    fits([&] { deleteItems(database(), id); });
  }
  for (const std::string& folder : {home_.outputs(), home_.lifelines()}) {
    for (const std::string& name : listDirectory(folder)) {
      const std::string id = name.substr(0, name.find('.'));
      if (!isTaskId(id) || taskExists(database(), id) || isSupervised(home_, id)) continue;
      const std::string path = formatted("{}/{}", folder, name);
      struct stat facts {};
      if (lstat(path.c_str(), &facts) == 0 &&
          unixMillis() / 1000 - facts.st_mtime > kOrphanAgeSeconds) {
        removeWhatever(path);
      }
    }
  }
}

}  // namespace bg
