#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "store/sqlite/database.hpp"

// A backup is a copy of the database with two more tables: `backup_files` holds the files of
// output/ in pieces, and `backup_checksum` covers all the rest. Every failure here is an Error that
// names the backup.

namespace bg {

struct FilePiece {
  std::string name;
  int64_t offset = 0;  ///< Counted from the first byte ever written, even if it was rotated away.
  std::string bytes;
};

class BackupWriter {
 public:
  /// Copies the database, as it is at one moment, into the empty file `draft`. No writer waits for
  /// that. Errors speak of `name`.
  BackupWriter(Database& source, const std::string& draft, std::string name);
  ~BackupWriter();

  /// Those of the copy.
  std::vector<std::string> taskIds();

  /// A file's pieces must come in order.
  void add(const FilePiece& piece);

  /// The draft is then whole, but not synced.
  void finish();

 private:
  std::string name_;
  std::unique_ptr<SQLite::Database> copy_;
};

/// Reads a backup, or any other copy of a store's database, and never changes it.
class BackupReader {
 public:
  /// Throws unless the whole file is sound. A log beside it that does not fit it is passed over.
  explicit BackupReader(std::string path);
  ~BackupReader();

  [[nodiscard]] bool holdsFiles();
  void forEachPiece(const std::function<void(const FilePiece&)>& visit);

  /// Writes the database without the files to `path`, which must not exist.
  void extractDatabase(const std::string& path);

 private:
  void open(bool withLog);

  std::string path_;
  std::unique_ptr<SQLite::Database> file_;
};

/// Whether a BackupWriter made the file. It reads no more than the schema.
bool isBackup(const std::string& path);

}  // namespace bg
