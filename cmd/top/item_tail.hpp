#pragma once

#include <string>

#include "runtime/reading/output_reader.hpp"

namespace bg {

/// The end of one item's output, a MiB or more of it. Each byte is read from the batch's file once.
class ItemTail : private OutputSink {
 public:
  ItemTail(Database& database, const Task& batch, int64_t number)
      : number_(number), source_(database, batch, {.item = number, .everyAttempt = true}) {}

  [[nodiscard]] int64_t number() const { return number_; }

  /// As it stands now. Throws if the batch's output cannot be read.
  OutputFile open();

 private:
  void write(const std::string& id, std::string_view bytes) override;
  void skipped(const std::string& /*id*/, int64_t /*count*/) override {}
  void ended(const std::string& /*id*/) override {}

  int64_t number_;
  OutputReader source_;
  std::string kept_;
};

}  // namespace bg
