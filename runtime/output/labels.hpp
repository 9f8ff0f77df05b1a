#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "store/base/file.hpp"
#include "store/model/home.hpp"

// Says whose each byte of an output file is, for tasks that keep their streams or their items
// apart. output/<id>.labels has a fixed-size record for each offset at which the writer changes. A
// record is written before its bytes, so a reader that opens the output first never meets a byte
// without one.

namespace bg {

enum class Stream : int32_t { Out, Err };

struct Label {
  int32_t item = 0;  ///< Its number, or 0 outside a batch.
  Stream stream = Stream::Out;

  bool operator==(const Label&) const = default;
};

class LabelWriter {
 public:
  /// Keeps the labels of the `written` bytes that the output has already. Throws SystemError.
  LabelWriter(const Home& home, std::string_view id, int64_t written);

  /// The bytes from `offset` on have this label. False, with errno set, if that cannot be saved.
  bool mark(int64_t offset, Label label);

  /// Gives back the disk space of the records for bytes before `offset`, which rotation has
  /// dropped.
  void forgetBefore(int64_t offset);

 private:
  Fd file_;
  int64_t count_ = 0;
  std::optional<Label> current_;
};

class LabelReader {
 public:
  /// Without the file, every byte has the default label.
  LabelReader(const Home& home, std::string_view id);

  /// Visits the stretches of [from, to) that have one label each, in order.
  void forEachPiece(int64_t from, int64_t to,
                    const std::function<void(Label, int64_t from, int64_t to)>& visit) const;

 private:
  Fd file_;
};

}  // namespace bg
