#include "runtime/sweep/csv_reader.hpp"

#include <csv.h>

#include <algorithm>

#include "store/base/strings.hpp"

namespace bg {

size_t CsvRecord::filled() const {
  return static_cast<size_t>(
      std::ranges::count_if(cells, [](const std::string& cell) { return !trimmed(cell).empty(); }));
}

void CsvReader::FreeParser::operator()(csv_parser* parser) const {
  csv_free(parser);
  std::default_delete<csv_parser>()(parser);
}

CsvReader::CsvReader(CsvDialect dialect) : parser_(new csv_parser) {
  // A lenient reading of a stray quote would swallow the rows up to the next.
  csv_init(parser_.get(), CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
  csv_set_delim(parser_.get(), static_cast<unsigned char>(dialect.delimiter));
  if (dialect.padded) {
    csv_set_space_func(parser_.get(), [](unsigned char byte) { return byte == ' ' ? 1 : 0; });
  } else {
    csv_set_space_func(parser_.get(), [](unsigned char) { return 0; });
  }
}

void CsvReader::feed(std::string_view text) {
  // Line by line, since the library counts none.
  while (!text.empty() && !fault) {
    const std::string_view part = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    text.remove_prefix(part.size());
    openBytes_ += part.size();
    if (openBytes_ > kLongestRecord) {
      fault = {open_.line, "the row is past the limit of 64 KiB, or a quote in it is never closed"};
    } else if (csv_parse(parser_.get(), part.data(), part.size(), endCell, endRecord, this) <
               part.size()) {
      fault = {
          open_.line,
          "a quote is out of place. Put the whole value in quotes, and double those inside it"};
    }
    if (part.ends_with('\n')) ++line_;
  }
}

void CsvReader::finish() {
  if (!fault && csv_fini(parser_.get(), endCell, endRecord, this) != 0)
    fault = {open_.line, "a quote is never closed"};
}

void CsvReader::endCell(void* bytes, size_t size, void* reader) {
  std::string& cell = static_cast<CsvReader*>(reader)->open_.cells.emplace_back();
  if (size > 0) cell.assign(static_cast<const char*>(bytes), size);
}

void CsvReader::endRecord(int /*terminator*/, void* reader) {
  CsvReader& self = *static_cast<CsvReader*>(reader);
  const bool isEmpty = self.open_.filled() == 0;
  if (!isEmpty) self.records.push_back(std::move(self.open_));
  self.anyRecord_ |= !isEmpty;
  self.open_ = {.line = self.line_ + 1, .followsGap = isEmpty && self.anyRecord_};
  self.openBytes_ = 0;
}

}  // namespace bg
