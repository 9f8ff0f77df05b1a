#include "store/sqlite/backup_file.hpp"

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <zlib.h>

#include <bit>

#include "store/base/error.hpp"
#include "store/sqlite/file_uri.hpp"
#include "store/sqlite/tuning.hpp"

namespace bg {
namespace {

template <typename Work>
auto naming(std::string_view action, std::string_view path, const Work& work) {
  try {
    return work();
  } catch (const SQLite::Exception& error) {
    throw Error(formatted("Cannot {} {}: {}", action, path, error.what()));
  }
}

/// Without its log the file is opened as immutable, which leaves nothing beside it.
std::unique_ptr<SQLite::Database> openToRead(const std::string& path, bool withLog) {
  tuneSqlite();
  return std::make_unique<SQLite::Database>(fileUri(path) + (withLog ? "" : "?immutable=1"),
                                            SQLite::OPEN_READONLY | SQLITE_OPEN_URI,
                                            static_cast<int>(kToolPatience.count()));
}

void vacuumInto(SQLite::Database& source, const std::string& path) {
  SQLite::Statement vacuum(source, "VACUUM INTO ?");
  vacuum.bind(1, path);
  vacuum.exec();
}

/// A draft is thrown away after any failure, so it needs no journal.
std::unique_ptr<SQLite::Database> openDraft(const std::string& path) {
  auto draft = std::make_unique<SQLite::Database>(path, SQLite::OPEN_READWRITE);
  draft->exec(
      "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA secure_delete = OFF;"
      "DROP TABLE IF EXISTS backup_files; DROP TABLE IF EXISTS backup_checksum");
  return draft;
}

uLong extendedCrc(uLong crc, const void* bytes, size_t count) {
  return count == 0 ? crc : crc32_z(crc, static_cast<const Bytef*>(bytes), count);
}

uLong extendedCrc(uLong crc, const SQLite::Column& value) {
  // Reading a value as bytes may change its type. Releases of SQLite print a real differently.
  const int type = value.getType();
  const bool real = type == SQLITE_FLOAT;
  const void* bytes = real ? nullptr : value.getBlob();
  const int count = real ? 0 : value.getBytes();
  const std::string head =
      formatted("{} {};", type, real ? std::bit_cast<int64_t>(value.getDouble()) : int64_t{count});
  return extendedCrc(extendedCrc(crc, head.data(), head.size()), bytes, static_cast<size_t>(count));
}

/// The sum of every row's CRC-32, which does not depend on the order in which SQLite reads them.
int64_t checksumOf(SQLite::Database& file) {
  std::vector<std::string> queries{"PRAGMA user_version", "SELECT sql FROM sqlite_master"};
  for (SQLite::Statement table(file,
                               "SELECT printf('SELECT * FROM \"%w\"', name) FROM sqlite_master"
                               " WHERE type = 'table' AND name <> 'backup_checksum'");
       table.executeStep();) {
    queries.push_back(table.getColumn(0).getString());
  }
  uint64_t sum = 0;
  for (const std::string& query : queries) {
    for (SQLite::Statement row(file, query); row.executeStep();) {
      uLong crc = 0;
      for (int column = 0; column < row.getColumnCount(); ++column) {
        crc = extendedCrc(crc, row.getColumn(column));
      }
      sum += crc;
    }
  }
  return static_cast<int64_t>(sum);
}

/// A bare database has no checksum, nor has a backup of an earlier release.
bool failsItsChecksum(SQLite::Database& file) {
  if (!file.tableExists("backup_checksum")) return false;
  SQLite::Statement stored(file, "SELECT value FROM backup_checksum");
  return !stored.executeStep() || stored.getColumn(0).getInt64() != checksumOf(file);
}

}  // namespace

BackupWriter::BackupWriter(Database& source, const std::string& draft, std::string name)
    : name_(std::move(name)) {
  // A copy of a corrupt database may succeed, and would then replace a good backup.
  source.checkIntegrity();
  naming("write", name_, [&] {
    vacuumInto(*openToRead(source.home().database(), true), draft);
    copy_ = openDraft(draft);
    copy_->exec("BEGIN; CREATE TABLE backup_files (name TEXT, position INTEGER, bytes BLOB)");
  });
}

BackupWriter::~BackupWriter() = default;

std::vector<std::string> BackupWriter::taskIds() {
  return naming("write", name_, [&] {
    std::vector<std::string> ids;
    for (SQLite::Statement row(*copy_, "SELECT id FROM tasks"); row.executeStep();) {
      ids.push_back(row.getColumn(0).getString());
    }
    return ids;
  });
}

void BackupWriter::add(const FilePiece& piece) {
  naming("write", name_, [&] {
    SQLite::Statement insert(*copy_, "INSERT INTO backup_files VALUES (?, ?, ?)");
    insert.bind(1, piece.name);
    insert.bind(2, piece.offset);
    insert.bindNoCopy(3, piece.bytes.data(), static_cast<int>(piece.bytes.size()));
    insert.exec();
  });
}

void BackupWriter::finish() {
  naming("write", name_, [&] {
    copy_->exec("CREATE TABLE backup_checksum (value INTEGER)");
    copy_->exec(formatted("INSERT INTO backup_checksum VALUES ({}); COMMIT", checksumOf(*copy_)));
  });
  copy_.reset();
}

BackupReader::BackupReader(std::string path) : path_(std::move(path)) {
  struct stat facts {};
  if (stat(path_.c_str(), &facts) != 0) throw SystemError("restore", path_);
  if (!S_ISREG(facts.st_mode)) throw Error(formatted("Cannot restore {}: it is not a file", path_));
  const bool hasLog = stat((path_ + "-wal").c_str(), &facts) == 0;
  naming("restore", path_, [&] {
    try {
      open(hasLog);
    } catch (const SQLite::Exception& error) {
      const int code = error.getErrorCode();
      if (!hasLog || (code != SQLITE_CORRUPT && code != SQLITE_NOTADB)) throw;
      open(false);
    }
  });
}

BackupReader::~BackupReader() = default;

void BackupReader::open(bool withLog) {
  file_ = openToRead(path_, withLog);
  if (!file_->tableExists("tasks")) throw SQLite::Exception("it is not a backup of a bg store");
  if (file_->execAndGet("PRAGMA integrity_check(1)").getString() != "ok") {
    throw SQLite::Exception("it is corrupt", SQLITE_CORRUPT);
  }
  if (failsItsChecksum(*file_)) {
    throw SQLite::Exception("it has changed since it was written, and fails its checksum",
                            SQLITE_CORRUPT);
  }
}

bool BackupReader::holdsFiles() {
  return naming("restore", path_, [&] { return file_->tableExists("backup_files"); });
}

void BackupReader::forEachPiece(const std::function<void(const FilePiece&)>& visit) {
  naming("restore", path_, [&] {
    SQLite::Statement row(*file_, "SELECT name, position, bytes FROM backup_files ORDER BY rowid");
    while (row.executeStep()) {
      visit({row.getColumn(0).getString(), row.getColumn(1).getInt64(),
             row.getColumn(2).getString()});
    }
  });
}

void BackupReader::extractDatabase(const std::string& path) {
  naming("restore", path_, [&] {
    vacuumInto(*file_, path);
    openDraft(path)->exec("PRAGMA auto_vacuum = INCREMENTAL; VACUUM");
  });
}

bool isBackup(const std::string& path) {
  try {
    return openToRead(path, false)->tableExists("backup_files");
  } catch (const SQLite::Exception&) {
    return false;
  }
}

}  // namespace bg
