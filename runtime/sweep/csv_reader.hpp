#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/sweep/list_text.hpp"

struct csv_parser;

namespace bg {

struct CsvDialect {
  char delimiter = ',';  ///< NUL for a single column.
  bool padded = false;   ///< Spaces around a cell are no part of it, unless they are in its quotes.
};

struct CsvRecord {
  Row cells;
  int64_t line = 0;         ///< On which it starts.
  bool followsGap = false;  ///< An empty row lies between it and the record before.

  /// How many of its cells are not blank.
  [[nodiscard]] size_t filled() const;
};

/// Makes records of text whose lines end in LF, and leaves out those whose cells are all blank.
class CsvReader {
 public:
  static constexpr size_t kLongestRecord = size_t{64} * 1024;

  struct Fault {
    int64_t line = 0;
    std::string_view cause;
  };

  explicit CsvReader(CsvDialect dialect);

  /// Neither does anything after a fault.
  void feed(std::string_view text);
  void finish();

  std::deque<CsvRecord> records;  ///< For the caller to take.
  std::optional<Fault> fault;     ///< It comes after those.

 private:
  struct FreeParser {
    void operator()(csv_parser* parser) const;
  };

  static void endCell(void* bytes, size_t size, void* reader);
  static void endRecord(int terminator, void* reader);

  std::unique_ptr<csv_parser, FreeParser> parser_;
  int64_t line_ = 1;
  CsvRecord open_{.line = 1};
  size_t openBytes_ = 0;
  bool anyRecord_ = false;
};

}  // namespace bg
