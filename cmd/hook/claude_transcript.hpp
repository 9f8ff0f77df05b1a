#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace bg {

/// What Claude Code has added to a conversation's transcript from some point on. A transcript that
/// cannot be read is empty.
class TranscriptPart {
 public:
  TranscriptPart(const std::string& path, int64_t start);

  /// Where a part that starts now would start.
  static int64_t endOf(const std::string& path);

  [[nodiscard]] bool empty() const { return lines_.empty(); }

  /// `text` must be the same in JSON.
  [[nodiscard]] bool has(std::string_view text) const;

  /// Whether the model has replied since `text` was added.
  [[nodiscard]] bool hasReplyAfter(std::string_view text) const;

 private:
  std::string lines_;
};

}  // namespace bg
