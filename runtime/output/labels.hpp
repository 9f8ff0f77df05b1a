#pragma once

#include <cstdint>

namespace bg {

enum class Stream : int32_t { Out, Err };

/// Whose a byte of output is, for tasks that keep their streams or their items apart.
struct Label {
  int32_t item = 0;  ///< Its number, or 0 outside a batch.
  Stream stream = Stream::Out;
  int32_t attempt = 0;  ///< Of the item. 0 if its batch does not keep attempts apart.

  /// To and from the value of a Mark: 32 bits of item, 8 of stream, and the attempt.
  [[nodiscard]] int64_t packed() const {
    return item | static_cast<int64_t>(stream) << 32 | int64_t{attempt} << 40;
  }
  static Label unpacked(int64_t value) {
    return {static_cast<int32_t>(value), static_cast<Stream>(value >> 32 & 1),
            static_cast<int32_t>(value >> 40)};
  }
};

}  // namespace bg
