#include "runtime/batch/item_command.hpp"

#include <algorithm>
#include <array>

#include "runtime/sweep/parameter_names.hpp"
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

/// `part` is what stands before the closing brace of a replacement string.
std::string_view partOfPath(std::string_view path, std::string_view part) {
  if (part == "//") return folderOf(path);
  if (part.starts_with('/')) path = withoutFolder(path);
  return part.ends_with('.') ? withoutExtension(path) : path;
}

/// What a word has at some place, and what stands in for that.
using ItemReplacement = std::pair<std::string_view, std::string_view>;

std::optional<ItemReplacement> parameterAt(std::string_view word, size_t at,
                                           const ItemParameters& parameters) {
  const std::optional<NameInBraces> use =
      parameters.empty() ? std::nullopt : nameInBracesAt(word, at);
  if (!use) return std::nullopt;
  const std::string key = parameterKey(use->name);
  for (const auto& [name, value] : parameters) {
    if (name == use->name || parameterKey(name) == key)
      return ItemReplacement(use->text, partOfPath(value, use->part));
  }
  return std::nullopt;
}

/// Its line if it has one, and then its parameters.
void appendItem(std::vector<std::string>& argv, const Recipe& recipe, const std::string& value,
                const ItemParameters& parameters) {
  if (!recipe.gridsOnly && !recipe.listHasColumns) argv.push_back(value);
  for (const auto& parameter : parameters) argv.push_back(parameter.second);
}

}  // namespace

std::vector<std::string> itemCommand(const Recipe& recipe, const std::string& value, int64_t number,
                                     int64_t lane, const ItemParameters& parameters) {
  std::vector<std::string> argv;
  if (recipe.itemIsParameter) {
    argv = recipe.argv;
    argv.push_back(recipe.argv.front());
    appendItem(argv, recipe, value, parameters);
    return argv;
  }
  const std::string numberText = std::to_string(number);
  const std::string laneText = std::to_string(lane);
  std::vector<ItemReplacement> replacements({{"{}", value},
                                             {"{.}", partOfPath(value, ".")},
                                             {"{/}", partOfPath(value, "/")},
                                             {"{//}", partOfPath(value, "//")},
                                             {"{/.}", partOfPath(value, "/.")},
                                             {"{#}", numberText},
                                             {"{%}", laneText}});
  if (recipe.placeholder) replacements = {{*recipe.placeholder, value}};
  const auto replacementAt = [&](std::string_view word,
                                 size_t at) -> std::optional<ItemReplacement> {
    for (const ItemReplacement& entry : replacements) {
      if (word.substr(at).starts_with(entry.first)) return entry;
    }
    return recipe.placeholder ? std::nullopt : parameterAt(word, at, parameters);
  };
  bool replacedAny = false;
  for (const std::string_view pattern : recipe.argv) {
    std::string& word = argv.emplace_back();
    for (size_t at = 0; at < pattern.size();) {
      const std::optional<ItemReplacement> found = replacementAt(pattern, at);
      word += found ? found->second : pattern.substr(at, 1);
      at += found ? found->first.size() : 1;
      replacedAny |= found.has_value();
    }
  }
  if (!replacedAny) appendItem(argv, recipe, value, parameters);
  return argv;
}

void giveParameters(Environment& environment, const ItemParameters& parameters) {
  for (const auto& [name, value] : parameters) environment.set(parameterVariable(name), value);
}

}  // namespace bg
