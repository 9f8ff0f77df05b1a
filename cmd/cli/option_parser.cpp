#include "cmd/cli/option_parser.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "store/base/error.hpp"
#include "store/base/spelling.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

bool looksLikeOption(const std::string& word) {
  return word.size() > 1 && word.starts_with('-');
}

/// CLI11 reads "--name=" as lacking its value, and would take the next word for it. So that is
/// given as two words, as in `--name ""`.
std::vector<std::string> wordsOf(const std::string& argument, const std::vector<Option>& options) {
  const auto isGivenNothing = [&](const Option& option) {
    return !option.value.empty() && argument == formatted("--{}=", option.name);
  };
  if (!argument.ends_with('=') || std::ranges::none_of(options, isGivenNothing)) return {argument};
  return {argument.substr(0, argument.size() - 1), ""};
}

CLI::Option* declare(CLI::App& parser, const Option& option) {
  const std::string names = option.letter != 0 ? formatted("-{},--{}", option.letter, option.name)
                                               : formatted("--{}", option.name);
  return (option.value.empty() ? parser.add_flag(names) : parser.add_option(names))
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

/// `extras` is what CLI11 did not take: the operands, the "--" before them, and unknown options.
std::vector<std::string> operandsAmong(const std::vector<std::string>& extras, const Manual& manual,
                                       const std::vector<Option>& options) {
  std::vector<std::string> operands;
  bool optionsEnded = false;
  for (std::string word : extras) {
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
  for (const Option& option : options) declared[declare(parser, option)] = &option;
  std::vector<std::string> words;
  std::vector<size_t> argumentOfWord;
  const auto dashes = std::ranges::find(arguments, "--") - arguments.begin();
  for (size_t index = 0; index < arguments.size(); ++index) {
    for (std::string& word : std::cmp_less(index, dashes) ? wordsOf(arguments[index], options)
                                                          : std::vector{arguments[index]}) {
      words.push_back(std::move(word));
      argumentOfWord.push_back(index);
    }
  }
  try {
    parser.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::ArgumentMismatch&) {
    throw UsageError(
        formatted("{} needs a value. See {} --help", visible(words.back()), manual.name));
  }

  std::vector<std::string> operands = operandsAmong(parser.remaining(), manual, options);
  if (endsAtProgram && !operands.empty()) {
    // The program's own arguments, as they were given.
    const auto first = std::ptrdiff_t(argumentOfWord[words.size() - operands.size()]);
    operands.assign(arguments.begin() + first, arguments.end());
  }
  std::map<const CLI::Option*, size_t> taken;
  for (const CLI::Option* parsed : parser.parse_order()) {
    const Option* option = declared.at(parsed);
    const std::string& value = parsed->results().at(taken[parsed]++);
    if (option->value.empty() && value != "true") {
      throw UsageError(formatted("--{} takes no value", option->name));
    }
    uses.push_back({option, value});
  }
  return operands;
}

}  // namespace bg
