#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace bg {

/// What a host has added to a conversation's transcript from some point on. A transcript that
/// cannot be read is empty.
class TranscriptPart {
 public:
  TranscriptPart(const std::string& path, int64_t start);

  /// Where a part that starts now would start.
  static int64_t endOf(const std::string& path);

  /// Without a last line that is still being written.
  [[nodiscard]] std::string_view wholeLines() const {
    return std::string_view(lines_).substr(0, lines_.rfind('\n') + 1);
  }

  /// `text` must be the same in JSON.
  [[nodiscard]] bool has(std::string_view text) const;

  /// Whether the model has replied since `text` was added.
  [[nodiscard]] bool hasReplyAfter(std::string_view text,
                                   bool (*isModelReply)(std::string_view line)) const;

 private:
  std::string lines_;
};

}  // namespace bg
