#pragma once

#include <bit>
#include <cstdint>

namespace bg {

enum class Stream : int32_t { Out, Err };

/// Whose a byte of output is, for tasks that keep their streams or their items apart.
struct Label {
  int32_t item = 0;  ///< Its number, or 0 outside a batch.
  Stream stream = Stream::Out;

  /// To and from the value of a Mark.
  [[nodiscard]] int64_t packed() const { return std::bit_cast<int64_t>(*this); }
  static Label unpacked(int64_t value) { return std::bit_cast<Label>(value); }

  bool operator==(const Label&) const = default;
};

}  // namespace bg
