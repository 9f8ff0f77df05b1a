#include "runtime/sweep/item_command_check.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "store/base/audience.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

struct Replacement {
  std::string_view text;
  std::string_view inScript;  ///< What a script writes for it.
  bool ofItem = true;         ///< Otherwise it is a mere number.
};

constexpr auto kReplacements =
    std::to_array<Replacement>({{"{}", R"("$1" for the item)"},
                                {"{.}", R"("${1%.*}")"},
                                {"{/}", R"("${1##*/}")"},
                                {"{//}", R"sh("$(dirname -- "$1")")sh"},
                                {"{/.}", R"sh("$(basename -- "${1%.*}")")sh"},
                                {"{#}", "$BG_ITEM_NUMBER", false},
                                {"{%}", "$BG_SLOT", false}});

/// Whether the {} at `at` stands where a file's name would, unlike that of find, xargs or JSON.
bool isPartOfPath(std::string_view script, size_t at) {
  const auto inPath = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '.' || letter == '/';
  };
  const std::string_view before = script.substr(0, at);
  if (script.find("-I{}") != kNowhere || script.find("-I {}") != kNowhere) return false;
  return trimmed(before).ends_with('>') || (at > 0 && inPath(before.back())) ||
         (at + 2 < script.size() && inPath(script[at + 2]));
}

/// GNU parallel's {1}, {2/.} or {= ... =}, if the word has one.
std::optional<std::string_view> foreignReplacementIn(std::string_view word) {
  for (size_t at = 0; (at = word.find('{', at)) != kNowhere; ++at) {
    const std::string_view rest = word.substr(at);
    const size_t digitsEnd = std::min(rest.find_first_not_of("0123456789", 1), rest.size());
    if (const size_t end = rest.find("=}", digitsEnd + 1);
        rest.substr(digitsEnd).starts_with('=') && end != kNowhere) {
      return rest.substr(0, end + 2);
    }
    const size_t end = rest.find_first_not_of("./", digitsEnd);
    if (digitsEnd == 1 || rest[1] == '0' || end == kNowhere || rest[end] != '}') continue;
    // A shell's ${1}, and the counts of a regular expression: [0-9]{4}, (ab){2}, \d{3}.
    const bool meansMore = at > 0 && (std::string_view("$])").find(word[at - 1]) != kNowhere ||
                                      (at > 1 && word[at - 2] == '\\'));
    if (!meansMore) return rest.substr(0, end + 1);
  }
  return std::nullopt;
}

void refuseForeignReplacement(std::string_view word, std::string_view remedy) {
  if (const auto found = foreignReplacementIn(word)) {
    throw UsageError(formatted("{} is GNU parallel's, and would stay as it is. {}. {}",
                               visible(abbreviated(*found, 60)), remedy, howToKeepBraces()));
  }
}

}  // namespace

bool readsItem(std::string_view script) {
  return std::ranges::any_of(
      std::array{"$1", "${1", "$@", "${@", "$*", "$BG_ITEM", "${BG_ITEM", "BG_PARAM_"},
      [&](std::string_view part) { return script.find(part) != kNowhere; });
}

std::string_view howToKeepBraces() {
  return worded("For real braces, name another string for the item with -I",
                "For real braces, put the command in a script file, and run that with \"$1\"");
}

std::optional<size_t> shellScriptIn(const std::vector<std::string>& argv) {
  constexpr std::array kShells{"sh",   "bash", "dash", "ash", "ksh",
                               "mksh", "zsh",  "fish", "csh", "tcsh"};
  bool inShell = false;
  bool takesScript = false;
  for (size_t index = 0; index < argv.size(); ++index) {
    const std::string& word = argv[index];
    if (!inShell) {
      inShell = std::ranges::count(kShells, word.substr(word.rfind('/') + 1)) > 0;
    } else if (word.size() > 1 && (word[0] == '-' || word[0] == '+')) {
      if (word[1] == '-') continue;
      takesScript |= word.find('c') != kNowhere;
      if (word.ends_with('o') || word.ends_with('O')) ++index;
    } else if (takesScript) {
      return index;
    } else {
      inShell = false;
    }
  }
  return std::nullopt;
}

void checkItemScript(std::string_view script, const std::optional<std::string>& placeholder) {
  constexpr std::string_view kNeverPasted = "A script never has its item pasted in, so";
  if (placeholder) {
    if (script.find(*placeholder) == kNowhere) return;
    throw UsageError(formatted("{} {} stays as it is. Write \"$1\" for the item", kNeverPasted,
                               visible(*placeholder)));
  }
  for (const auto& [text, inScript, ofItem] : kReplacements) {
    for (size_t at = 0; (at = script.find(text, at)) != kNowhere; ++at) {
      if (script.substr(0, at).ends_with('$') ||
          (text == "{}" && readsItem(script) && !isPartOfPath(script, at)))
        continue;
      throw UsageError(formatted("{} {} stays as it is. Write {}. {}", kNeverPasted, text, inScript,
                                 howToKeepBraces()));
    }
  }
  refuseForeignReplacement(script, "Write \"$1\" for the item");
}

void checkItemArguments(const Recipe& recipe) {
  if (!recipe.placeholder) {
    for (const std::string& word : recipe.argv)
      refuseForeignReplacement(word, "Write {} for the item, or use -c with \"$1\"");
  }
  const std::optional<size_t> index = shellScriptIn(recipe.argv);
  if (!index) return;
  const std::string& script = recipe.argv[*index];
  // A script that is only the item is meant to be code: the list is one of commands.
  if (trimmed(script) == recipe.placeholder.value_or("{}")) return;
  const bool pastes = recipe.placeholder
                          ? script.find(*recipe.placeholder) != kNowhere
                          : std::ranges::any_of(kReplacements, [&](const Replacement& each) {
                              return each.ofItem && script.find(each.text) != kNowhere;
                            });
  if (pastes) {
    throw UsageError(
        "That would paste each item into a shell script, and so run it as code. Give the script to "
        "bg-run's own -c, with \"$1\" for the item, as in: bg-run --each FILE -c 'echo \"$1\"'");
  }
  if (*index + 1 == recipe.argv.size() && script.find("$1") != kNowhere) {
    throw UsageError(
        "That shell would get the item as $0, and not as $1. Give the script to bg-run's own -c");
  }
}

}  // namespace bg
