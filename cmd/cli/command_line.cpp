#include "cmd/cli/command_line.hpp"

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

void CommandLine::add(std::string_view names, std::string_view help,
                      std::function<void(const std::string&)> take) {
  const size_t start = names.find("--") + 2;
  const size_t space = std::min(names.find(' ', start), names.size());
  options_.push_back({start > 2 ? names[1] : '\0', names.substr(start, space - start),
                      trimmed(names.substr(space)), help, std::move(take)});
}

std::vector<std::string> CommandLine::parse() {
  add("-h, --help", "Show this help.",
      [this](const std::string&) { printAndExit(helpText(manual_, options_)); });
  add("--version", "Show the version.",
      [this](const std::string&) { printAndExit(formatted("{} {}\n", manual_.name, BG_VERSION)); });
  // For the build, which makes the man pages and the completions with it.
  if (arguments_.size() == 2 && arguments_[0] == "--generate") {
    printAndExit(arguments_[1] == "man" ? manPage(manual_, options_)
                                        : completionScript(arguments_[1], manual_, options_));
  }
  std::vector<std::string> operands = parseArguments(manual_, options_, arguments_, uses_);
  applyOptions();
  if (manual_.operand != "PROGRAM") warnOfDroppedFilters(uses_);
  if (manual_.operand.empty() && !operands.empty()) {
    throw UsageError(formatted("Unexpected argument '{}'. See {} --help", visible(operands.front()),
                               manual_.name));
  }
  return operands;
}

void CommandLine::applyOptions() const {
  for (const auto& [option, value] : uses_) {
    try {
      option->take(value);
    } catch (const UsageError& error) {
      throw UsageError(formatted("--{}: {}", option->name, error.what()));
    }
  }
}

bool CommandLine::givenInOneRun(const std::vector<std::string>& operands) const {
  return operands.empty() || std::search(arguments_.begin(), arguments_.end(), operands.begin(),
                                         operands.end()) != arguments_.end();
}

int64_t CommandLine::timesGiven(std::string_view name) const {
  return std::count_if(uses_.begin(), uses_.end(),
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
