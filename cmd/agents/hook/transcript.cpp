#include "cmd/agents/hook/transcript.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "store/base/file.hpp"
#include "store/base/strings.hpp"

namespace bg {

TranscriptPart::TranscriptPart(const std::string& path, int64_t start) {
  const Fd file = tryOpen(path, O_RDONLY);
  if (file && lseek(file.get(), start, SEEK_SET) == start) lines_ = readAll(file.get(), path);
}

int64_t TranscriptPart::endOf(const std::string& path) {
  struct stat facts {};
  return stat(path.c_str(), &facts) == 0 ? facts.st_size : 0;
}

bool TranscriptPart::has(std::string_view text) const {
  return lines_.find(text) != std::string::npos;
}

bool TranscriptPart::hasReplyAfter(std::string_view text,
                                   bool (*isModelReply)(std::string_view)) const {
  const size_t lineEnd = lines_.find('\n', lines_.find(text));
  if (lineEnd == std::string::npos) return false;
  return std::ranges::any_of(split(std::string_view(lines_).substr(lineEnd), '\n'), isModelReply);
}

}  // namespace bg
