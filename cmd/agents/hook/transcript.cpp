#include "cmd/agents/hook/transcript.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "store/base/file.hpp"
#include "store/base/strings.hpp"

namespace bg {

int64_t transcriptEnd(const std::string& path) {
  struct stat facts {};
  return stat(path.c_str(), &facts) == 0 ? facts.st_size : 0;
}

int64_t forEachEntry(const std::string& path, int64_t start,
                     const std::function<void(const Json&)>& visit) {
  const Fd file = tryOpen(path, O_RDONLY);
  if (!file || lseek(file.get(), start, SEEK_SET) != start) return start;
  std::string lines = readAll(file.get(), path);
  // The last may still be being written.
  lines.resize(lines.rfind('\n') + 1);
  for (const std::string_view line : split(lines, '\n')) {
    if (const Json entry = Json::parse(line, nullptr, false); entry.is_object()) visit(entry);
  }
  return start + std::ssize(lines);
}

bool mentions(const Json& entry, std::string_view text) {
  for (std::vector<const Json*> open{&entry}; !open.empty();) {
    const Json& value = *open.back();
    open.pop_back();
    if (value.is_structured()) {
      for (const Json& member : value) open.push_back(&member);
    } else if (value.is_string() &&
               value.get_ref<const std::string&>().find(text) != std::string::npos) {
      return true;
    }
  }
  return false;
}

}  // namespace bg
