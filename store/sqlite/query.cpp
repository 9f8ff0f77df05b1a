#include "store/sqlite/query.hpp"

#include <SQLiteCpp/Column.h>
#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>
#include <sqlite3.h>

#include "store/sqlite/database.hpp"

namespace bg {

Query::Query(Database& database, std::string_view sql) : database_(database) {
  std::shared_ptr<SQLite::Statement>& cached = database.statements_[std::string(sql)];
  try {
    // A statement that another Query still holds cannot be shared.
    if (cached.use_count() != 1) {
      cached = std::make_shared<SQLite::Statement>(*database.connection_, std::string(sql));
    }
  } catch (const SQLite::Exception& error) {
    database.fail(error.getErrorCode(), error.what());
  }
  statement_ = cached;
  statement_->clearBindings();
}

Query::~Query() {
  if (statement_) statement_->tryReset();
}

void Query::bind(std::string_view text) {
  statement_->bind(++bound_, std::string(text));
}

void Query::bind(Blob blob) {
  // A null pointer would bind NULL in place of an empty blob.
  const char* bytes = blob.bytes.empty() ? "" : blob.bytes.data();
  statement_->bind(++bound_, bytes, static_cast<int>(blob.bytes.size()));
}

void Query::bind(double number) {
  statement_->bind(++bound_, number);
}

void Query::bind(int64_t number) {
  statement_->bind(++bound_, number);
}

bool Query::next() {
  taken_ = 0;
  const int code = statement_->tryExecuteStep();
  if (code != SQLITE_ROW && code != SQLITE_DONE) database_.fail(code, statement_->getErrorMsg());
  return code == SQLITE_ROW;
}

int Query::execute() {
  while (next()) {
  }
  return sqlite3_changes(database_.connection_->getHandle());
}

bool Query::skipNull() {
  const bool null = statement_->isColumnNull(taken_);
  if (null) ++taken_;
  return null;
}

void Query::read(std::string& text) {
  text = statement_->getColumn(taken_++).getString();
}

void Query::read(double& number) {
  number = statement_->getColumn(taken_++).getDouble();
}

void Query::read(int64_t& number) {
  number = statement_->getColumn(taken_++).getInt64();
}

}  // namespace bg
