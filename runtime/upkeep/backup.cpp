#include "runtime/upkeep/backup.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <filesystem>

#include "runtime/control/stray_control.hpp"
#include "runtime/output/reader.hpp"
#include "runtime/recovery/lost_tasks.hpp"
#include "store/base/error.hpp"
#include "store/base/quantities.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/sqlite/backup_file.hpp"
#include "store/tables/restored_tasks.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

constexpr int64_t kPieceBytes = int64_t{1} << 20;

/// Makes a private folder whose name starts with `prefix`. Errors speak of `object`.
std::string makeUniqueFolder(const std::string& prefix, std::string_view object) {
  std::string path = prefix + "XXXXXX";
  if (mkdtemp(path.data()) == nullptr) throw SystemError("write", object);
  return path;
}

/// A folder for work in progress, deleted with what is left in it.
class DraftFolder {
 public:
  DraftFolder(const std::string& prefix, std::string_view object)
      : path_(makeUniqueFolder(prefix, object)) {}
  DraftFolder(const DraftFolder&) = delete;
  DraftFolder& operator=(const DraftFolder&) = delete;
  ~DraftFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

std::string baseNameOf(const std::string& path) {
  return path.substr(path.rfind('/') + 1);
}

void addFile(BackupWriter& backup, const std::string& path, const OutputFile& file) {
  int64_t from = file.begin();
  do {
    const int64_t to = std::min(file.end(), from + kPieceBytes);
    backup.add({baseNameOf(path), from, file.read(from, to)});
    from = to;
  } while (from < file.end());
}

/// False for the output and its start, which are read together, and for what is only a lock, a
/// draft or a copy, or belongs to a run that a restore ends.
bool isKeptAsItIs(const std::string& path, const Home& home, const std::string& id) {
  const std::array others{home.output(id), home.readers(id), home.scratch(id), home.outcome(id),
                          home.envDigest(id)};
  struct stat facts {};
  return std::ranges::count(others, path) == 0 && !path.starts_with(home.result(id)) &&
         !path.ends_with('~') && lstat(path.c_str(), &facts) == 0 && S_ISREG(facts.st_mode);
}

void addFilesOf(TaskIds ids, const Home& home, BackupWriter& backup) {
  for (const std::string& id : ids) {
    if (const auto output = OutputFile::open(home, id)) addFile(backup, home.output(id), *output);
  }
  std::ranges::sort(ids);
  // After the outputs, so that the files which describe them cover all that was taken.
  for (const std::string& name : listDirectory(home.outputs())) {
    const std::string id = name.substr(0, name.find('.'));
    const std::string path = home.outputs() + '/' + name;
    if (!std::ranges::binary_search(ids, id) || !isKeptAsItIs(path, home, id)) continue;
    Fd file = tryOpen(path, O_RDONLY);
    if (!file && errno == ENOENT) continue;
    struct stat facts {};
    if (!file || fstat(file.get(), &facts) != 0) throw SystemError("read", path);
    addFile(backup, path, OutputFile::adopt(std::move(file), facts.st_size));
  }
}

void extractFiles(BackupReader& backup, const Home& into) {
  std::string path;
  Fd file;
  int64_t end = 0;
  backup.forEachPiece([&](const FilePiece& piece) {
    const std::string id = piece.name.substr(0, piece.name.find('.'));
    if (!isTaskId(id) || piece.name.find('/') != std::string::npos) {
      throw Error(formatted("Cannot restore the file '{}': it is no task's", visible(piece.name)));
    }
    if (baseNameOf(path) != piece.name) {
      path = into.outputs() + '/' + piece.name;
      file = openFile(path, O_WRONLY | O_CREAT | O_EXCL);
      const OutputStart start{0, piece.offset};
      if (piece.offset > 0 && !publishOutputStart(into, id, start, start)) {
        throw SystemError("create", into.outputStart(id));
      }
    } else if (piece.offset != end) {
      throw Error(formatted("Cannot restore the file '{}': a piece of it is missing or misplaced",
                            visible(piece.name)));
    }
    end = piece.offset + std::ssize(piece.bytes);
    writeAll(file.get(), piece.bytes, path);
  });
}

/// Leaves the database in one file, of this release's schema. `outputs` is the store that has them.
int64_t endRunningTasks(const Home& draft, const Home& outputs) {
  Database database(draft);
  const TaskIds ids = runningTaskIds(database);
  {
    Transaction transaction(database, Transaction::Durability::Synced);
    for (const std::string& id : ids) {
      std::optional<Task> task = findTask(database, id);
      if (!task) continue;
      measureOutput(outputs, *task);
      endRestoredTask(transaction, std::move(*task));
    }
    transaction.commit();
  }
  database.truncateLog();
  // A checkpoint that fails, as on a full disk, says nothing.
  if (std::filesystem::file_size(draft.database() + "-wal") > 0) {
    throw Error(formatted("Cannot write {}. Is the disk full?", draft.database()));
  }
  return std::ssize(ids);
}

void refuseWhileAlive(const Home& home) {
  TaskIds ids = livingIds(home);
  if (ids.empty()) return;
  const std::string count = counted(std::ssize(ids), "task");
  ids.resize(std::min<size_t>(ids.size(), 10));
  throw Error(formatted("Cannot restore into {}: it has {} alive. Wait, or run: bg-kill {}",
                        home.root(), count, joined(ids, " ")));
}

void moveIfThere(const std::string& from, const std::string& to) {
  if (rename(from.c_str(), to.c_str()) != 0 && errno != ENOENT) throw SystemError("move", from);
}

/// The database keeps its name too, so that no launch finds the store without one.
std::string setAside(const Home& home, bool withOutputs) {
  std::array<char, 32> day{};
  const time_t time = std::time(nullptr);
  tm local{};
  std::strftime(day.data(), day.size(), "%F", localtime_r(&time, &local));
  const Home aside(makeUniqueFolder(
      formatted("{}/replaced-{}-", home.root(), std::string_view(day.data())), home.root()));
  if (link(home.database().c_str(), aside.database().c_str()) != 0 && errno != ENOENT) {
    throw SystemError("keep", home.database());
  }
  for (const char* suffix : {"-wal", "-shm", "-journal"}) {
    moveIfThere(home.database() + suffix, aside.database() + suffix);
  }
  if (withOutputs) moveIfThere(home.outputs(), aside.outputs());
  // One by one, since those who watch the store watch the folder.
  makeFolder(aside.lifelines());
  for (const std::string& id : listDirectory(home.lifelines())) {
    moveIfThere(home.lifeline(id), aside.lifeline(id));
  }
  return aside.root();
}

}  // namespace

int64_t backUp(const Home& home, const std::string& path) {
  Database database(home);
  if (!database.exists()) {
    throw Error(formatted("Cannot back up {}: it has no database", home.root()));
  }
  if (access(path.c_str(), F_OK) == 0 &&
      (isSameFile(path, home.database()) || !std::filesystem::is_regular_file(path) ||
       !isBackup(path))) {
    throw Error(formatted("Cannot write {}: it exists, and is not an earlier backup", path));
  }
  settleLosses(database, runningTaskIds(database));

  const DraftFolder folder(path + ".partial-", path);
  const std::string draft = folder.path() + "/backup";
  BackupWriter backup(database, draft, path);
  const TaskIds ids = backup.taskIds();
  addFilesOf(ids, home, backup);
  backup.finish();
  publishFile(draft, path);
  return std::ssize(ids);
}

Restoration restore(const Home& home, const std::string& path) {
  usePrivateUmask();
  if (home.checkUsable()) refuseWhileAlive(home);
  std::optional<BackupReader> backup(std::in_place, path);
  home.create();
  const DraftFolder folder(home.root() + "/restoring-", home.root());
  const Home draft(folder.path());
  draft.create();

  Restoration restoration{.withOutputs = backup->holdsFiles()};
  backup->extractDatabase(draft.database());
  if (restoration.withOutputs) extractFiles(*backup, draft);
  backup.reset();
  restoration.interrupted = endRunningTasks(draft, restoration.withOutputs ? draft : home);

  // A launch that comes after this look finds its database replaced, and starts nothing.
  const WriterLock lock(home, now() + kToolPatience);
  refuseWhileAlive(home);
  if (access(home.database().c_str(), F_OK) == 0 || !listDirectory(home.outputs()).empty() ||
      access((home.database() + "-wal").c_str(), F_OK) == 0) {
    restoration.replaced = setAside(home, restoration.withOutputs);
  }
  if (restoration.withOutputs) publishFile(draft.outputs(), home.outputs());
  publishFile(draft.database(), home.database());
  keepReserve(home);
  return restoration;
}

}  // namespace bg
