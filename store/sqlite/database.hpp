#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/base/clock.hpp"
#include "store/model/disk.hpp"
#include "store/model/home.hpp"
#include "store/sqlite/query.hpp"
#include "store/sqlite/writer_lock.hpp"

namespace SQLite {
class Database;
}

namespace bg {

/// How long a tool waits for a locked store.
inline constexpr Millis kToolPatience = 30s;

/// A connection to a store. Every failure is a StoreError. A forked process must never use
/// SQLite if a connection was open at the fork. Reading needs no room on the disk.
class Database {
 public:
  enum class Access {
    Existing,   ///< A store that does not exist reads as empty, and nothing is created.
    Create,     ///< The database is made if need be. Call Home::create() first.
    Supervisor  ///< A newer schema is accepted, as migrations allow for; a missing one is Gone.
  };

  explicit Database(Home home, Access access = Access::Existing, Millis patience = kToolPatience);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  [[nodiscard]] const Home& home() const { return home_; }

  [[nodiscard]] Millis patience() const { return patience_; }

  /// False while an empty stand-in takes the place of a store that does not exist.
  [[nodiscard]] bool exists() const { return inode_ != 0; }

  /// Connects anew if the store has been made, deleted or replaced. Says whether it did.
  bool reconnectIfReplaced();

  template <typename... Values>
  Query query(std::string_view sql, const Values&... values) {
    Query query(*this, sql);
    (query.bind(values), ...);
    return query;
  }

  /// Runs a statement that returns no rows, and gives the number of rows that it changed.
  template <typename... Values>
  int execute(std::string_view sql, const Values&... values) {
    return query(sql, values...).execute();
  }

  /// The first column of the first row, if there is one.
  template <typename Result, typename... Values>
  std::optional<Result> value(std::string_view sql, const Values&... values) {
    Query row = query(sql, values...);
    return row.next() ? row.take<std::optional<Result>>() : std::nullopt;
  }

  /// The first column of every row.
  template <typename... Values>
  std::vector<std::string> column(std::string_view sql, const Values&... values) {
    std::vector<std::string> texts;
    for (Query row = query(sql, values...); row.next();) texts.push_back(row.take<std::string>());
    return texts;
  }

  [[nodiscard]] int64_t lastRowId() const;

  /// Runs several statements that take no values.
  void executeScript(const std::string& sql);

  /// Compiles a statement ahead of its use, which keeps that work out of the writer lock.
  void prepare(std::string_view sql) { query(sql); }

  /// Puts every commit so far on disk, without holding up any writer.
  void syncLog();

  /// Reads the whole database, and throws if it is corrupt.
  void checkIntegrity();

  /// Empties the write-ahead log and gives its disk space back, unless a reader is in the way.
  void truncateLog();

 private:
  friend class Query;
  friend class Transaction;

  void connect();
  /// Returns the version of the schema.
  int openStore();
  void open(const std::string& name, int flags);
  void upgrade();
  void refuseForeignLog();
  void vouchForLog() const;
  void restartLog();
  void limitGrowth(std::optional<int64_t> bytes);
  void writeNothing();
  void syncCommits(bool each);
  [[noreturn]] void fail(int code, const char* message) const;

  Home home_;
  Access access_;
  Millis patience_;
  uint64_t inode_ = 0;
  Instant busySince_;
  std::optional<Instant> writeDeadline_;
  int logFrames_ = 0;
  bool lacksRoom_ = false;  ///< The connection can only read, for want of room for an index.
  bool growthLimited_ = false;
  std::optional<bool> syncsCommits_;
  std::unique_ptr<SQLite::Database> connection_;
  StatementCache statements_;
};

/// An IMMEDIATE transaction under the writer lock, rolled back unless committed. No Query may be
/// open when it begins. A large one fails as Full rather than take the headroom of the disk.
class Transaction {
 public:
  enum class Durability {
    Synced,    ///< On disk when commit returns.
    Unsynced,  ///< Survives any process's crash, but a power cut may undo it.
    Bulk  ///< Unsynced, and one of a long run: it wakes no watcher, and lets the log grow longer.
  };

  Transaction(Database& database, Durability durability)
      : Transaction(database, durability, database.patience()) {}
  Transaction(Database& database, Durability durability, Millis patience);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  [[nodiscard]] Database& database() const { return database_; }
  Database* operator->() const { return &database_; }

  /// Leaves the upkeep of the log to a later writer that nobody is waiting for, within limits.
  void hurry();

  /// The commit is visible on return. The lock is kept until destruction, which may checkpoint.
  void commit();

 private:
  void fitToDisk(Durability durability);

  Database& database_;
  std::optional<WriterLock> lock_;
  std::optional<ReserveLoan> loan_;  ///< After the lock, so that it is back for the next writer.
  bool onTightDisk_ = false;
  enum class State { Open, CommitFailed, Committed } state_ = State::Open;
  int logFrameLimit_;
};

}  // namespace bg
