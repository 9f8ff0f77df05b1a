#include "cmd/hook/claude_transcript.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "cmd/views/json.hpp"
#include "store/base/file.hpp"
#include "store/base/strings.hpp"

namespace bg {
namespace {

bool isModelReply(std::string_view line) {
  if (line.find("\"assistant\"") == std::string_view::npos) return false;
  const Json entry = Json::parse(line, nullptr, false);
  if (!entry.is_object() || entry.value("type", Json()) != "assistant") return false;
  // The host writes entries of its own in the model's place, as for a request that failed.
  return entry.value("isSidechain", Json()) != true &&
         entry.value("/message/model"_json_pointer, Json()) != "<synthetic>";
}

}  // namespace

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

bool TranscriptPart::hasReplyAfter(std::string_view text) const {
  const size_t lineEnd = lines_.find('\n', lines_.find(text));
  if (lineEnd == std::string::npos) return false;
  return std::ranges::any_of(split(std::string_view(lines_).substr(lineEnd), '\n'), isModelReply);
}

}  // namespace bg
