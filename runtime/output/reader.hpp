#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "store/base/file.hpp"
#include "store/model/home.hpp"

// Rotation replaces output/<id>.output with a file that holds only its newer part. Offsets count
// from the task's first byte, so a reader must know where the file that it opened starts. The
// symbolic link output/<id>.start says that by inode. It names both files while one replaces the
// other. Without the link, the file starts at 0.

namespace bg {

/// Where one generation of an output file starts.
struct OutputStart {
  int64_t inode = 0;
  int64_t offset = 0;
};

/// Publishes the start of `next`, which is about to replace `current`. False if that failed.
bool publishOutputStart(const Home& home, std::string_view id, OutputStart next,
                        OutputStart current);

/// A stretch of a task's output, which may reach beyond what its file has.
struct OutputRange {
  int64_t from = 0;
  int64_t to = INT64_MAX;
};

/// A task's output as it stood when it was opened.
class OutputFile {
 public:
  /// Nothing if the file does not exist.
  static std::optional<OutputFile> open(const Home& home, std::string_view id);

  /// As open, but throws if the file does not exist.
  static OutputFile require(const Home& home, std::string_view id);

  /// A file that its caller has filled with `size` bytes selected from an output, from `begin` on.
  static OutputFile adopt(Fd file, int64_t size, int64_t begin = 0);

  /// The offset of the oldest byte that is kept.
  [[nodiscard]] int64_t begin() const { return begin_; }
  [[nodiscard]] int64_t end() const { return end_; }

  /// Makes it end with `range`, and has excerpts keep within that.
  void narrow(OutputRange range) {
    range_ = range;
    end_ = std::clamp(range.to, begin_, end_);
  }
  [[nodiscard]] OutputRange range() const { return range_; }

  /// The bytes in [from, to), which must lie within the file.
  [[nodiscard]] std::string read(int64_t from, int64_t to) const;

  /// Hands [from, to) to `consume` in pieces of bounded size, until it returns false.
  template <typename Consume>
  void stream(int64_t from, int64_t to, const Consume& consume) const {
    constexpr int64_t kPiece = int64_t{64} * 1024;
    for (; from < to; from += kPiece) {
      if (!consume(read(from, std::min(to, from + kPiece)))) return;
    }
  }

  /// Where the last `count` lines start, but no earlier than `floor`. Reads only those lines.
  [[nodiscard]] int64_t startOfLastLines(int64_t count, int64_t floor) const;

  /// Where the `count` lines that start at `from` end.
  [[nodiscard]] int64_t endOfLines(int64_t count, int64_t from) const;

 private:
  std::string path_;
  Fd file_;
  int64_t begin_ = 0;
  int64_t end_ = 0;
  OutputRange range_;
};

}  // namespace bg
