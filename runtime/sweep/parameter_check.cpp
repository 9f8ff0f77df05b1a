#include "runtime/sweep/parameter_check.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "runtime/sweep/item_command_check.hpp"
#include "runtime/sweep/parameter_names.hpp"
#include "store/base/error.hpp"
#include "store/base/spelling.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

/// Whether braces that name no parameter are another program's: awk's {print}, curl's %{url}, git's
/// @{u}, a template's {{name}}, a regular expression's {3} or \p{L}.
bool belongsToProgram(std::string_view word, const NameInBraces& use) {
  constexpr auto kAwkStatements = std::to_array<std::string_view>(
      {"print", "printf", "next", "nextfile", "exit", "getline", "break", "continue"});
  const std::string_view before = word.substr(0, use.at);
  const bool followsSign =
      !before.empty() && std::string_view("%@^#\\{").find(before.back()) != std::string_view::npos;
  return followsSign || (use.at > 1 && word[use.at - 2] == '\\') ||
         (use.name[0] >= '0' && use.name[0] <= '9') ||
         use.name.find_first_of(" ()") != std::string_view::npos ||
         use.name.find("..") != std::string_view::npos ||
         std::ranges::count(kAwkStatements, use.name) > 0;
}

[[noreturn]] void refuseUnknownName(std::string_view typed, std::string_view nearest,
                                    const std::vector<std::string>& names, std::string_view more) {
  throw UsageError(formatted("{} is no column or grid{} There are: {}{}",
                             visible(abbreviated(typed, 60)), nearest.empty() ? "." : nearest,
                             visible(abbreviated(joined(names, ", "), 300)), more));
}

void checkNamesInBraces(const Recipe& recipe, std::string_view word, bool isScript) {
  std::vector<std::string> keys;
  std::vector<std::string> inBraces;
  for (const std::string& name : recipe.parameters) {
    keys.push_back(parameterKey(name));
    inBraces.push_back('{' + name + '}');
  }
  for (const NameInBraces& use : namesInBraces(word)) {
    if (std::ranges::count(keys, parameterKey(use.name)) == 0) {
      const std::string nearest = didYouMean(formatted("{{{}}}", parameterKey(use.name)), inBraces);
      // A name of several words is as likely to be code, unless it is nearly a column's.
      const bool nearlyColumn = !nearest.empty() && use.name.find(' ') != std::string_view::npos;
      if (belongsToProgram(word, use) && !nearlyColumn) continue;
      refuseUnknownName(use.text, nearest, inBraces, formatted(". {}", howToKeepBraces()));
    }
    // A script that is only the value is meant to be code: the column is one of commands.
    if (!isScript || (!recipe.itemIsParameter && trimmed(word) == use.text)) continue;
    throw UsageError(
        formatted("A value is never pasted into a script, where it would run as code. Write "
                  "\"${}\" for {}. {}",
                  visible(parameterVariable(use.name)), visible(use.text), howToKeepBraces()));
  }
}

/// A mistyped one would be empty, and every item would run with the program's default.
void checkParameterVariables(const Recipe& recipe, std::string_view script) {
  std::vector<std::string> variables;
  variables.reserve(recipe.parameters.size());
  for (const std::string& name : recipe.parameters)
    variables.push_back('$' + parameterVariable(name));
  for (const std::string& variable : parameterVariablesIn(script)) {
    if (std::ranges::count(variables, '$' + variable) == 0)
      refuseUnknownName('$' + variable, didYouMean('$' + variable, variables), variables, "");
  }
}

/// Other ways to ask for a parameter, each of which would give the program something else.
void refuseNearMisses(const Recipe& recipe, const std::string& name, const std::string* script) {
  const auto anyHas = [](const std::vector<std::string>& words, const std::string& part) {
    return std::ranges::any_of(words, [&](const std::string& word) {
      const size_t at = word.find(part);
      return at != std::string::npos && !word.substr(0, at).ends_with('$');
    });
  };
  const std::string variable = visible(parameterVariable(name));
  if (!recipe.placeholder && anyHas(recipe.env, '{' + name + '}'))
    throw UsageError(
        formatted("{{{}}} is not replaced in a variable's value. The item has it in ${}",
                  visible(name), variable));
  if (!recipe.placeholder && script == nullptr && anyHas(recipe.argv, '{' + name + ":."))
    throw UsageError(
        formatted("{{{}}} takes no format. A value arrives as it was written", visible(name)));
  if (script == nullptr || readsItem(*script) || std::getenv(name.c_str()) != nullptr) return;
  if (script->find('$' + name) != std::string::npos ||
      script->find("${" + name) != std::string::npos)
    throw UsageError(
        formatted("${} is not set in the script. Write \"${}\"", visible(name), variable));
}

}  // namespace

void checkParameterUse(const Recipe& recipe) {
  if (recipe.parameters.empty() || recipe.argv.empty()) return;
  for (const std::string& name : recipe.parameters) {
    // The shell has made several words of NAME={A,B}.
    if (!recipe.argv.front().starts_with(name + '=')) continue;
    throw UsageError(formatted("'{0}' would be the program. Write a grid as {1}=A,B or {1}=1..10",
                               visible(recipe.argv.front()), visible(name)));
  }
  const size_t script = recipe.itemIsParameter ? recipe.argv.size() - 1
                                               : shellScriptIn(recipe.argv).value_or(SIZE_MAX);
  for (const std::string& name : recipe.parameters)
    refuseNearMisses(recipe, name, script < recipe.argv.size() ? &recipe.argv[script] : nullptr);
  for (size_t index = 0; index < recipe.argv.size(); ++index) {
    if (!recipe.placeholder) checkNamesInBraces(recipe, recipe.argv[index], index == script);
    if (index == script) checkParameterVariables(recipe, recipe.argv[index]);
  }
}

std::vector<std::string> parameterKeysUsedBy(const Recipe& recipe) {
  std::vector<std::string> keys;
  for (const std::string& word : recipe.argv) {
    for (const std::string& variable : parameterVariablesIn(word))
      keys.push_back(parameterKey(variable.substr(kParameterPrefix.size())));
    if (recipe.placeholder) continue;
    for (const NameInBraces& use : namesInBraces(word)) keys.push_back(parameterKey(use.name));
  }
  // Those could match a cell of a row.
  std::erase_if(keys, [](const std::string& key) {
    return key.find_first_not_of("0123456789_") == std::string::npos;
  });
  return keys;
}

}  // namespace bg
