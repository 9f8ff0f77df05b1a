#include "runtime/batch/item_command.hpp"

#include <array>

#include "store/base/strings.hpp"

namespace bg {
namespace {

std::string_view withoutExtension(std::string_view path) {
  const size_t last = path.find_last_of("./");
  return last != std::string_view::npos && path[last] == '.' ? path.substr(0, last) : path;
}

std::string_view withoutFolder(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

/// As dirname(1).
std::string_view folderOf(std::string_view path) {
  const size_t nameEnd = path.find_last_not_of('/');
  if (nameEnd == std::string_view::npos) return path.empty() ? "." : "/";
  const size_t slash = path.rfind('/', nameEnd);
  if (slash == std::string_view::npos) return ".";
  const size_t folderEnd = path.find_last_not_of('/', slash);
  return folderEnd == std::string_view::npos ? "/" : path.substr(0, folderEnd + 1);
}

}  // namespace

std::vector<std::string> itemCommand(const Recipe& recipe, const std::string& value, int64_t number,
                                     int64_t lane) {
  std::vector<std::string> argv;
  if (recipe.itemIsParameter) {
    argv = recipe.argv;
    argv.insert(argv.end(), {recipe.argv.front(), value});
    return argv;
  }
  const std::string numberText = std::to_string(number);
  const std::string laneText = std::to_string(lane);
  std::vector<std::pair<std::string_view, std::string_view>> replacements(
      {{"{}", value},
       {"{.}", withoutExtension(value)},
       {"{/}", withoutFolder(value)},
       {"{//}", folderOf(value)},
       {"{/.}", withoutExtension(withoutFolder(value))},
       {"{#}", numberText},
       {"{%}", laneText}});
  if (recipe.placeholder) replacements = {{*recipe.placeholder, value}};
  bool replacedAny = false;
  for (std::string_view pattern : recipe.argv) {
    std::string& word = argv.emplace_back();
    while (!pattern.empty()) {
      const auto found = std::ranges::find_if(
          replacements, [&](const auto& entry) { return pattern.starts_with(entry.first); });
      const bool replaced = found != replacements.end();
      word += replaced ? found->second : pattern.substr(0, 1);
      pattern.remove_prefix(replaced ? found->first.size() : 1);
      replacedAny |= replaced;
    }
  }
  if (!replacedAny) argv.push_back(value);
  return argv;
}

}  // namespace bg
