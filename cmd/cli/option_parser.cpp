#include "cmd/cli/option_parser.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "store/base/error.hpp"
#include "store/base/spelling.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

// CLI11 reads "--name=" as lacking its value, and gives meaning to brackets around one. A NUL after
// such a word, which no argument can hold, makes it plain text.
constexpr char kSeal = '\0';

std::string sealed(const std::string& word) {
  return word.find('=') != std::string::npos || word.ends_with(']') ? word + kSeal : word;
}

std::string unsealed(std::string word) {
  if (word.ends_with(kSeal)) word.pop_back();
  return word;
}

bool looksLikeOption(const std::string& word) {
  return word.size() > 1 && word.starts_with('-');
}

/// Errs towards yes: the word may be a value, or have a value joined to it.
bool mayName(std::string_view word, const Option& option) {
  if (word.starts_with("--")) return word.substr(2).starts_with(option.name);
  return word.starts_with('-') && word.find(option.letter) != std::string_view::npos;
}

CLI::Option* declare(CLI::App& parser, const Option& option) {
  const std::string names = option.letter != 0 ? formatted("-{},--{}", option.letter, option.name)
                                               : formatted("--{}", option.name);
  return (option.value.empty() ? parser.add_flag(names) : parser.add_option(names))
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

std::string explain(const CLI::ParseError& error, const std::vector<Option>& options) {
  const std::string_view message = error.what();
  for (const Option& option : options) {
    if (!option.value.empty() && message.starts_with(formatted("--{}:", option.name))) {
      return formatted("--{} needs a value ({})", option.name, option.value);
    }
  }
  return visible(message);
}

/// `extras` is what CLI11 did not take: the operands, the "--" before them, and unknown options.
std::vector<std::string> operandsAmong(const std::vector<std::string>& extras, const Manual& manual,
                                       const std::vector<Option>& options) {
  std::vector<std::string> operands;
  bool optionsEnded = false;
  for (const std::string& extra : extras) {
    std::string word = unsealed(extra);
    if (optionsEnded || !looksLikeOption(word)) {
      operands.push_back(std::move(word));
      optionsEnded |= manual.operand == "PROGRAM";
    } else if (word == "--") {
      optionsEnded = true;
    } else {
      word.resize(word.starts_with("--") ? std::min(word.find('='), word.size()) : 2);
      std::vector<std::string> names;
      names.reserve(options.size());
      for (const Option& option : options) names.push_back(formatted("--{}", option.name));
      const std::string hint = didYouMean(word, names);
      throw UsageError(formatted("Unknown option {}{} See {} --help", visible(word),
                                 hint.empty() ? "." : hint, manual.name));
    }
  }
  return operands;
}

}  // namespace

std::vector<std::string> parseArguments(const Manual& manual, const std::vector<Option>& options,
                                        const std::vector<std::string>& arguments,
                                        std::vector<OptionUse>& uses) {
  // Most calls in scripts have no option, and need not pay for a parser.
  const bool endsAtProgram = manual.operand == "PROGRAM";
  if (arguments.empty() || (endsAtProgram ? !looksLikeOption(arguments.front())
                                          : std::ranges::none_of(arguments, looksLikeOption))) {
    return arguments;
  }

  CLI::App parser;
  parser.set_help_flag();
  parser.allow_extras()->prefix_command(endsAtProgram);
  std::map<const CLI::Option*, const Option*> declared;
  // CLI11 compares each new option with all before it. For all of bg-run's, that is a tenth of a
  // launch.
  for (const Option& option : options) {
    const auto names = [&](const std::string& word) { return mayName(word, option); };
    if (std::ranges::any_of(arguments, names)) declared[declare(parser, option)] = &option;
  }
  std::vector<std::string> reversed(arguments.size());
  std::transform(arguments.rbegin(), arguments.rend(), reversed.begin(), sealed);
  try {
    parser.parse(reversed);
  } catch (const CLI::ParseError& error) {
    throw UsageError(explain(error, options));
  }

  std::vector<std::string> operands = operandsAmong(parser.remaining(), manual, options);
  std::map<const CLI::Option*, size_t> taken;
  for (const CLI::Option* parsed : parser.parse_order()) {
    const Option* option = declared.at(parsed);
    const std::string& value = parsed->results().at(taken[parsed]++);
    if (option->value.empty() && value.ends_with(kSeal)) {
      throw UsageError(formatted("--{} takes no value", option->name));
    }
    uses.push_back({option, unsealed(value)});
  }
  return operands;
}

}  // namespace bg
