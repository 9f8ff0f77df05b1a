#include "cmd/views/project_labels.hpp"

#include <algorithm>
#include <vector>

#include "store/base/text.hpp"

namespace bg {
namespace {

std::string distinctEnding(const std::string& path, const std::set<std::string>& paths) {
  for (size_t slash = path.size();
       slash > 0 && (slash = path.rfind('/', slash - 1)) != std::string::npos && slash > 0;) {
    const std::string_view ending = std::string_view(path).substr(slash);
    if (std::ranges::count_if(paths, [&](const auto& other) { return other.ends_with(ending); }) ==
        1) {
      return path.substr(slash + 1);
    }
  }
  return path;
}

/// With `kept` characters at either end.
std::string withoutMiddle(const std::string& text, size_t kept) {
  std::vector<size_t> ends{0};
  forEachCharacter(text, [&](const Character& character) {
    ends.push_back(ends.back() + character.bytes.size());
  });
  const size_t count = ends.size() - 1;
  if (count <= 2 * kept + 1) return text;
  return text.substr(0, ends[kept]) + "…" + text.substr(ends[count - kept]);
}

}  // namespace

std::map<std::string, std::string> projectLabels(const std::set<std::string>& projects) {
  constexpr size_t kLeastKept = 8;
  std::map<std::string, std::string> endings;
  for (const std::string& path : projects) endings[path] = distinctEnding(path, projects);
  for (size_t kept = kLeastKept;; kept += kept / 4) {
    std::map<std::string, std::string> labels;
    std::set<std::string> distinct;
    for (const auto& [path, ending] : endings) {
      const std::string label = withoutMiddle(ending, kept);
      labels[path] = visible(label);
      distinct.insert(label);
    }
    if (distinct.size() == projects.size()) return labels;
  }
}

}  // namespace bg
