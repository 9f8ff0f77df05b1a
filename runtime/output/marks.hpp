#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "store/base/file.hpp"

// A file beside an output that gives each of its bytes a value: whose it is (.labels), when it came
// (.times) or which attempt printed it (.attempts). It has a fixed-size record for each offset at
// which the value changes. A record is written before its bytes, so a reader that opens the output
// first never meets a byte without one.

namespace bg {

struct Mark {
  int64_t offset = 0;
  int64_t value = 0;
};

class MarkWriter {
 public:
  /// Keeps the marks of the `written` bytes that the output has already. Throws SystemError.
  MarkWriter(const std::string& path, int64_t written);

  /// The bytes from its offset on have its value. False, with errno set, if that cannot be saved.
  bool add(Mark mark);

  /// Gives back the disk space of the marks of bytes before `offset`, which rotation has dropped.
  void forgetBefore(int64_t offset);
  /// Likewise, where every mark is 0 or `value`, but it stays known how many bytes had each: they
  /// read as all of the one and then all of the other. Both calls wait for a later one while a
  /// MarkReader is open.
  void foldBefore(int64_t offset, int64_t value);

 private:
  bool punchOutFirst(int64_t count);

  Fd file_;
  int64_t count_ = 0;
  std::optional<int64_t> current_;
};

class MarkReader {
 public:
  /// Without the file, every byte has the value 0. No mark is forgotten while this is open.
  explicit MarkReader(const std::string& path);

  [[nodiscard]] bool exists() const { return static_cast<bool>(file_); }

  /// The first mark with at least this value, where values only grow.
  [[nodiscard]] std::optional<Mark> firstReaching(int64_t value) const;

  /// The first mark at this offset or a later one.
  [[nodiscard]] std::optional<Mark> firstFrom(int64_t offset) const;

  /// Visits the stretches of [from, to) that have one value each, in order.
  void forEachPiece(
      int64_t from, int64_t to,
      const std::function<void(int64_t value, int64_t from, int64_t to)>& visit) const;

 private:
  Fd file_;
};

}  // namespace bg
