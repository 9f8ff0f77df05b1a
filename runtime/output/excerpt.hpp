#pragma once

#include <cstdint>
#include <optional>

#include "runtime/output/reader.hpp"
#include "store/model/task.hpp"

namespace bg {

/// Which part of a task's output to read. Limits count from the end, unless `head` or `offset` is
/// given; `lines` counts from the end unless `head` is.
struct ExcerptRequest {
  std::optional<int64_t> lines;
  std::optional<int64_t> maxBytes;
  std::optional<int64_t> offset;
  bool head = false;
  bool plain = false;  ///< As PlainText gives it.
};

struct Excerpt {
  int64_t from = 0;
  int64_t to = 0;
  bool fromEnd = false;
  bool cut = false;     ///< A limit left out bytes that the file has.
  int64_t missing = 0;  ///< Bytes that were asked for and that rotation has dropped.
};

Excerpt selectExcerpt(const OutputFile& output, const ExcerptRequest& request);

/// How many bytes that were never saved may belong in the excerpt. Where those of a full disk
/// belong is not known; those past a cap are the last.
int64_t unsavedIn(const Excerpt& excerpt, const Task& task);

/// Moves the ends of `excerpt` so that they split no UTF-8 character. While `moreMayCome`, a
/// partial character at the end of the file is left for the next read. A forward read that is too
/// short for its first character is lengthened, so that paging always advances.
void keepCharactersWhole(const OutputFile& output, Excerpt& excerpt, bool moreMayCome);

}  // namespace bg
