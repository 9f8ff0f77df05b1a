#include "cmd/cli/command_line.hpp"

#include <algorithm>
#include "cmd/cli/completion.hpp"
#include "cmd/cli/console.hpp"
#include "cmd/cli/help.hpp"
#include "cmd/cli/option_parser.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

[[noreturn]] void printAndExit(std::string_view text) {
  print(text);
  exitAtOnce(0);
}

/// The last use of an option counts. Of one that selects tasks, the first was probably meant too.
void warnOfDroppedFilters(const std::vector<OptionUse>& uses) {
  for (const std::string_view name :
       {"queue", "owner", "name", "items", "item", "older-than", "since"}) {
    const std::string* earlier = nullptr;
    for (const auto& [option, value] : uses) {
      if (option->name != name) continue;
      if (earlier != nullptr && *earlier != value) {
        warn(formatted("--{} takes one value, so '{}' replaces '{}'", name, visible(value),
                       visible(*earlier)));
      }
      earlier = &value;
    }
  }
}

}  // namespace

CommandLine::CommandLine(const Manual& manual, std::vector<std::string> arguments)
    : manual_(manual), arguments_(std::move(arguments)) {}

Option& CommandLine::add(std::string_view names, std::string_view help,
                         std::function<void(const std::string&)> take) {
  const size_t start = names.find("--") + 2;
  const size_t space = std::min(names.find(' ', start), names.size());
  return options_.emplace_back(Option{start > 2 ? names[1] : '\0',
                                      names.substr(start, space - start),
                                      trimmed(names.substr(space)), help, std::move(take), group_});
}

std::vector<std::string> CommandLine::parse() {
  if (!options_.empty() && group_ != options_.front().group) beginGroup("Help");
  add("-h, --help", "Show this help.", [this](const std::string&) {
    const bool inFull = std::ranges::count(arguments_, "--help") > 0;
    printAndExit(inFull ? helpText(manual_, options_) : shortHelp());
  });
  add("--version", "Show the version.",
      [this](const std::string&) { printAndExit(formatted("{} {}\n", manual_.name, BG_VERSION)); });
  // For the build, which makes the man pages and the completions with it.
  if (arguments_.size() == 2 && arguments_[0] == "--generate") {
    printAndExit(arguments_[1] == "man" ? manPage(manual_, options_)
                                        : completionScript(arguments_[1], manual_, options_));
  }
  std::vector<std::string> operands = parseArguments(manual_, options_, arguments_, uses_);
  for (const auto& [option, value] : uses_) {
    try {
      option->take(value);
    } catch (const UsageError& error) {
      throw UsageError(formatted("--{}: {}", option->name, error.what()));
    }
  }
  if (manual_.operand != "PROGRAM") warnOfDroppedFilters(uses_);
  if (manual_.operand.empty() && !operands.empty()) {
    throw UsageError(formatted("Unexpected argument '{}'. See {} --help", visible(operands.front()),
                               manual_.name));
  }
  return operands;
}

std::optional<std::vector<std::string>> CommandLine::takeAfterDashes() {
  const auto dashes = std::ranges::find(arguments_, "--");
  if (dashes == arguments_.end()) return std::nullopt;
  std::vector<std::string> rest(dashes + 1, arguments_.end());
  arguments_.erase(dashes, arguments_.end());
  return rest;
}

std::string CommandLine::shortHelp() const {
  return std::ranges::any_of(options_, &Option::common) ? briefHelpText(manual_, options_)
                                                        : helpText(manual_, options_);
}

bool CommandLine::givenInOneRun(const std::vector<std::string>& operands) const {
  return operands.empty() || std::search(arguments_.begin(), arguments_.end(), operands.begin(),
                                         operands.end()) != arguments_.end();
}

bool CommandLine::given(std::string_view name) const {
  return std::ranges::any_of(uses_,
                             [name](const OptionUse& use) { return use.option->name == name; });
}

void CommandLine::refuseTogether(std::initializer_list<std::string_view> names) const {
  std::string_view first;
  for (const std::string_view name : names) {
    if (!given(name)) continue;
    if (!first.empty()) throw UsageError(formatted("Use --{} or --{}, not both", first, name));
    first = name;
  }
}

}  // namespace bg
