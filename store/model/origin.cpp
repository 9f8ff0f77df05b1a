#include "store/model/origin.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "store/base/error.hpp"
#include "store/base/file.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

bool isProjectRoot(const std::string& folder) {
  return std::ranges::any_of(std::array{"/.git", "/bg.toml", "/Procfile"}, [&](const char* name) {
    return access((folder + name).c_str(), F_OK) == 0;
  });
}

}  // namespace

Origin Origin::of(const std::string& directory) {
  const std::optional<std::string> real = tryRealPath(directory);
  if (!real) return {};
  for (std::string folder = *real;; folder = parentOf(folder)) {
    if (isProjectRoot(folder)) return {validUtf8(*real), validUtf8(folder)};
    if (folder == "/") return {validUtf8(*real)};
  }
}

std::string Origin::place() const {
  if (!directory) throw Error("Cannot select by --here: the current directory no longer exists");
  return project.value_or(*directory);
}

}  // namespace bg
