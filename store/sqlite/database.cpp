#include "store/sqlite/database.hpp"

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/base/error.hpp"
#include "store/sqlite/file_uri.hpp"
#include "store/sqlite/migrations.hpp"
#include "store/sqlite/tuning.hpp"

namespace bg {
namespace {

// With no daemon to keep the store open, most connections start by reading the whole log.
constexpr int kLogFrameLimit = 48;
constexpr int kHurriedLogFrameLimit = 128;
constexpr int kBulkLogFrameLimit = 1024;

// With more than this free, the largest transaction fits twice: in the log and in the database.
constexpr int64_t kTightDiskBytes = int64_t{64} << 20;

uint64_t inodeOf(const std::string& path) {
  struct stat facts {};
  if (stat(path.c_str(), &facts) == 0) return facts.st_ino;
  if (errno == ENOENT) return 0;
  throw StoreError(StoreError::Cause::Other, SystemError("open", path).what());
}

std::optional<struct stat> factsUnlessEmpty(const std::string& path) {
  struct stat facts {};
  if (stat(path.c_str(), &facts) != 0 || facts.st_size == 0) return std::nullopt;
  return facts;
}

/// The database by its ctime, which `cp -p` cannot set back, and the log by its mtime, which
/// SQLite's chown at each opening leaves alone.
bool changedAfterItsLog(const std::string& database) {
  const auto file = factsUnlessEmpty(database);
  const auto log = factsUnlessEmpty(database + "-wal");
  return file && log &&
         std::pair(file->st_ctim.tv_sec, file->st_ctim.tv_nsec) >
             std::pair(log->st_mtim.tv_sec, log->st_mtim.tv_nsec);
}

/// SQLite says only that it cannot open the file.
void refuseLongPath(const Home& home) {
  constexpr size_t kLongestRoot = 512 - std::string_view("/tasks.db-journal").size();
  const std::unique_ptr<char, void (*)(void*)> real(realpath(home.root().c_str(), nullptr), free);
  const size_t length = std::max(home.root().size(), real ? std::strlen(real.get()) : 0);
  if (length <= kLongestRoot) return;
  throw StoreError(
      StoreError::Cause::Other,
      formatted("Cannot use the store {}: its full path has {} bytes, and SQLite allows "
                "{}. Set BG_HOME to a shorter one",
                home.root(), length, kLongestRoot));
}

}  // namespace

Database::Database(Home home, Access access, Millis patience)
    : home_(std::move(home)), access_(access), patience_(patience) {
  usePrivateUmask();
  tuneSqlite();
  connect();
}

Database::~Database() = default;

void Database::connect() {
  const StopsHeld stops;  // A first connection locks the others out while it indexes the log.
  const std::string path = home_.database();
  inode_ = access_ != Access::Existing || home_.checkUsable() ? inodeOf(path) : 0;
  // SQLite would make the file 0644; the log and its index copy their mode from it.
  if (inode_ == 0 && access_ == Access::Create) {
    home_.create();
    openFile(path, O_WRONLY | O_CREAT);
    inode_ = inodeOf(path);
  }
  if (exists()) {
    const int version = openStore();
    if (version > 0 || access_ == Access::Create || hasTasksTable(*this)) {
      // A store restored from a backup of its database may lack the rest.
      if (access_ != Access::Supervisor && access(home_.locks().c_str(), F_OK) != 0) home_.create();
      refuseForeignLog();
      // A read has made the log, unless this is a copy that was made without WAL mode.
      const bool lacksLog = inodeOf(path + "-wal") == 0 && access(path.c_str(), W_OK) == 0;
      // Only a task that is already under way may go on in a store that a later release has
      // migrated.
      const int latest = latestSchemaVersion();
      if (version > latest ? access_ != Access::Supervisor : version < latest || lacksLog)
        upgrade();
      return;
    }
  }
  if (access_ == Access::Supervisor) {
    throw StoreError(StoreError::Cause::Gone,
                     formatted("Cannot open {}: it is gone. Run bg-store check", path));
  }
  inode_ = 0;
  open(":memory:", SQLite::OPEN_READWRITE);
  migrate(*this);
}

// The first connection to a store makes the log's index anew, and so needs room even to read.
int Database::openStore() {
  const auto tryToOpen = [this]() -> std::optional<int> {
    if (indexMayFault(home_)) return std::nullopt;
    try {
      open(home_.database(), SQLite::OPEN_READWRITE);
      return schemaVersion(*this);
    } catch (const StoreError& error) {
      if (error.cause() != StoreError::Cause::Full) throw;
      return std::nullopt;
    }
  };
  if (const std::optional<int> version = tryToOpen()) return *version;
  const ReserveLoan loan(home_);
  if (const std::optional<int> version = tryToOpen()) return *version;
  // A connection that may not write the index builds one in its own memory. The file has to be
  // there, and is made without a descriptor, whose close would drop this process's locks on it.
  mknod((home_.database() + "-shm").c_str(), S_IFREG | 0600, 0);
  open(fileUri(home_.database()) + "?readonly_shm=1", SQLite::OPEN_READONLY | SQLITE_OPEN_URI);
  return schemaVersion(*this);
}

void Database::open(const std::string& name, int flags) {
  statements_.clear();
  connection_.reset();
  syncsCommits_.reset();
  lacksRoom_ = (flags & SQLite::OPEN_READONLY) != 0;
  try {
    connection_ = std::make_unique<SQLite::Database>(name, flags | SQLITE_OPEN_NOMUTEX);
  } catch (const SQLite::Exception& error) {
    const std::string cause = errno != 0 ? std::strerror(errno) : error.what();
    refuseLongPath(home_);
    fail(error.getErrorCode(), cause.c_str());
  }
  sqlite3* handle = connection_->getHandle();
  sqlite3_db_config(handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);

  // This replaces SQLite's automatic checkpoints with those of ~Transaction.
  const auto countFrames = [](void* self, sqlite3*, const char*, int frames) {
    static_cast<Database*>(self)->logFrames_ = frames;
    return SQLITE_OK;
  };
  sqlite3_wal_hook(handle, countFrames, this);

  // Our own writers queue at the writer lock. This back-off is for other SQLite clients and for a
  // connection that is rebuilding the log's index, which takes far less than SQLite's first sleep.
  const auto backOff = [](void* context, int tries) {
    auto* self = static_cast<Database*>(context);
    if (tries == 0) self->busySince_ = now();
    if (now() >= self->writeDeadline_.value_or(self->busySince_ + self->patience_)) return 0;
    usleep(50U << std::min(tries, 10));
    return 1;
  };
  sqlite3_busy_handler(handle, backOff, this);
}

void Database::upgrade() {
  refuseNewerSchema(*this);
  home_.create();
  {
    const WriterLock lock(home_, now() + patience_);
    // The index of a deleted database's log, if someone still has it open, would be taken on trust.
    if (!factsUnlessEmpty(home_.database())) unlink((home_.database() + "-shm").c_str());
    // None of these can change inside a transaction, and the first two not after a first table.
    if (schemaVersion(*this) == 0) {
      executeScript("PRAGMA page_size = 2048; PRAGMA auto_vacuum = INCREMENTAL");
      keepReserve(home_);
    }
    executeScript("PRAGMA journal_mode = WAL");
  }
  Transaction transaction(*this, Transaction::Durability::Synced);
  migrate(*this);
  transaction.commit();
}

// SQLite applies a log to whatever file it finds beside it, such as a backup that was copied there.
// Our own writes always end with the log, so only a file that changed later needs a closer look.
void Database::refuseForeignLog() {
  if (!changedAfterItsLog(home_.database())) return;
  std::optional<WriterLock> lock;
  try {
    lock.emplace(home_, now() + std::min<Millis>(patience_, 1s), true);
  } catch (const StoreError&) {
    return;  // The store is read-only, or has a writer, which has been through here.
  }
  // Without the lock we may have seen a checkpoint halfway.
  if (!changedAfterItsLog(home_.database())) return;
  checkIntegrity();
  vouchForLog();
}

void Database::vouchForLog() const {
  utimensat(AT_FDCWD, (home_.database() + "-wal").c_str(), nullptr, 0);
}

void Database::checkIntegrity() {
  const std::string verdict = value<std::string>("PRAGMA integrity_check(1)").value_or("");
  if (verdict != "ok") fail(SQLITE_CORRUPT, verdict.substr(verdict.rfind('\n') + 1).c_str());
}

bool Database::reconnectIfReplaced() {
  const uint64_t before = inode_;
  if (inodeOf(home_.database()) != inode_) connect();
  return inode_ != before;
}

int64_t Database::lastRowId() const {
  return connection_->getLastInsertRowid();
}

void Database::executeScript(const std::string& sql) {
  const int code = connection_->tryExec(sql.c_str());
  if (code != SQLITE_OK) fail(code, connection_->getErrorMsg());
}

void Database::restartLog() {
  int frames = 0;
  int copied = 0;
  const int code = sqlite3_wal_checkpoint_v2(connection_->getHandle(), nullptr,
                                             SQLITE_CHECKPOINT_PASSIVE, &frames, &copied);
  if (code != SQLITE_OK || copied < frames) return vouchForLog();
  // Only a write starts the log afresh, and it must come from this connection: the next one would
  // not know of the checkpoint. Overwriting the file in place also makes later syncs cheaper than
  // appending to a truncated one would.
  // A long run of commits would only grow the file again, so that keeps more of it.
  const bool inLongRun = frames > kBulkLogFrameLimit && frames < 2 * kBulkLogFrameLimit &&
                         freeBytes(home_) >= kTightDiskBytes;
  executeScript(formatted("PRAGMA journal_size_limit = {}", inLongRun ? 4 << 20 : 256 << 10));
  writeNothing();
  if (reservedBytes(home_) < kReserveBytes && !diskIsFull(home_)) keepReserve(home_);
}

void Database::limitGrowth(std::optional<int64_t> bytes) {
  if (!std::exchange(growthLimited_, bytes.has_value()) && !bytes) return;
  constexpr int64_t kMostPages = (int64_t{1} << 30) - 1;
  const auto pragma = [this](const char* sql) { return value<int64_t>(sql).value(); };
  executeScript(formatted(
      "PRAGMA max_page_count = {}",
      bytes ? pragma("PRAGMA page_count") + *bytes / pragma("PRAGMA page_size") : kMostPages));
}

// A pragma is compiled at each use, which a batch would pay for each item.
void Database::syncCommits(bool each) {
  if (syncsCommits_ == each) return;
  executeScript(each ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
  syncsCommits_ = each;
}

void Database::writeNothing() {
  writeDeadline_ = now();
  syncCommits(false);
  executeScript(formatted("PRAGMA user_version = {}", schemaVersion(*this)));
}

void Database::syncLog() {
  // SQLite keeps no lock on the log, so closing a second descriptor of it is safe.
  const Fd log = tryOpen(home_.database() + "-wal", O_RDONLY);
  if (!log || fdatasync(log.get()) != 0) {
    throw StoreError(StoreError::Cause::Other, SystemError("sync", home_.database()).what());
  }
}

void Database::truncateLog() {
  const WriterLock lock(home_, now() + patience_);
  writeDeadline_ = now();
  sqlite3_wal_checkpoint_v2(connection_->getHandle(), nullptr, SQLITE_CHECKPOINT_TRUNCATE, nullptr,
                            nullptr);
  vouchForLog();
  writeDeadline_.reset();
}

void Database::fail(int code, const char* message) const {
  using Cause = StoreError::Cause;
  const auto failure = [&](Cause cause, std::string_view why) {
    return StoreError(cause, formatted("Cannot {} {}: {}", writeDeadline_ ? "write to" : "read",
                                       home_.database(), why));
  };
  const int number = connection_ ? sqlite3_system_errno(connection_->getHandle()) : 0;
  const bool systemCallFailed = code == SQLITE_IOERR || code == SQLITE_CANTOPEN;
  const bool noRoom = systemCallFailed &&
                      (number == ENOSPC || number == EDQUOT || freeBytes(home_) < kReserveBytes);
  if (code == SQLITE_FULL || noRoom || (lacksRoom_ && code == SQLITE_READONLY)) {
    throw failure(Cause::Full, "the disk is full. Free some space, for example with bg-clean");
  }
  if (code == SQLITE_IOERR && (number == EFBIG || errno == EFBIG)) {
    throw failure(Cause::Full, "it has reached the limit on file size. Raise ulimit -f");
  }
  if (code == SQLITE_BUSY || code == SQLITE_PROTOCOL) {
    throw failure(Cause::Busy, "it is locked by another SQLite client. End that transaction");
  }
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) {
    throw failure(Cause::Corrupt,
                  formatted("it is corrupt ({}). Run bg-store check for the remedy", message));
  }
  if (code == SQLITE_READONLY) {
    throw failure(Cause::Other,
                  "it is read-only. Make it writable, or set BG_HOME to another folder");
  }
  if (systemCallFailed && number != 0) {
    throw failure(Cause::Other,
                  formatted("{} ({}). Run bg-store check", message, std::strerror(number)));
  }
  throw failure(Cause::Other, formatted("{}. Run bg-store check", message));
}

Transaction::Transaction(Database& database, Durability durability, Millis patience)
    : database_(database),
      logFrameLimit_(durability == Durability::Bulk ? kBulkLogFrameLimit : kLogFrameLimit) {
  const Instant deadline = now() + patience;
  if (database.lacksRoom_) database.openStore();
  // This also loads the schema, before the lock is taken.
  database.syncCommits(durability == Durability::Synced);
  if (database.exists()) lock_.emplace(database.home(), deadline, durability == Durability::Bulk);
  // A write to a file that a restore has replaced would be seen by nobody. A batch may go on so.
  if (lock_ && durability != Durability::Bulk &&
      inodeOf(database.home().database()) != database.inode_) {
    throw StoreError(
        StoreError::Cause::Other,
        formatted("Cannot write to {}: it was deleted or replaced meanwhile. Try again",
                  database.home().database()));
  }
  database.writeDeadline_ = deadline;
  try {
    database.execute("BEGIN IMMEDIATE");
    if (lock_) fitToDisk(durability);
  } catch (const StoreError&) {
    database.connection_->tryExec("ROLLBACK");
    database.writeDeadline_.reset();
    throw;
  }
}

// A log that holds more than the database has room for could never be emptied again.
void Transaction::fitToDisk(Durability durability) {
  const int64_t available = freeBytes(database_.home());
  onTightDisk_ = available < kTightDiskBytes;
  if (!onTightDisk_) return database_.limitGrowth(std::nullopt);
  logFrameLimit_ = kLogFrameLimit;
  // Small writes are what the headroom is for, but a long run of them must leave some to others.
  constexpr int64_t kSmallBytes = int64_t{64} << 10;
  const bool yields = durability == Durability::Bulk && available < kHeadroomBytes / 2;
  database_.limitGrowth(yields ? 0 : std::max(kSmallBytes, (available - kHeadroomBytes) / 2));
  if (durability != Durability::Bulk && available < kReserveBytes) loan_.emplace(database_.home());
}

void Transaction::hurry() {
  if (!onTightDisk_) logFrameLimit_ = kHurriedLogFrameLimit;
}

void Transaction::commit() {
  state_ = State::CommitFailed;
  database_.execute("COMMIT");
  state_ = State::Committed;
}

Transaction::~Transaction() {
  if (state_ != State::Committed) database_.connection_->tryExec("ROLLBACK");
  try {
    if (state_ == State::CommitFailed) {
      // If only the sync failed, the frames are whole, and the next connection would take them for
      // a commit that the caller was told had not happened. Any write puts its own in their place.
      database_.writeNothing();
    }
    // What was rolled back may have grown the log's file.
    if (state_ == State::Committed ? database_.logFrames_ > logFrameLimit_ : onTightDisk_) {
      database_.restartLog();
    }
  } catch (const StoreError&) {
    // The caller has its answer, and the next writer tries again.
  }
  database_.writeDeadline_.reset();
}

}  // namespace bg
