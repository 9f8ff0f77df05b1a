#include "cmd/cli/option_parser.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "store/base/error.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

bool mayBeAmong(const std::vector<std::string>& words, const Option& option) {
  return std::any_of(words.begin(), words.end(), [&](std::string_view word) {
    if (word.starts_with("--")) return word.substr(2).starts_with(option.name);
    return word.starts_with('-') && word.find(option.letter) != std::string_view::npos;
  });
}

}  // namespace

std::vector<OptionUse> parseOptions(const std::vector<Option>& options,
                                    std::vector<std::string> words) {
  CLI::App parser;
  parser.set_help_flag();
  std::map<const CLI::Option*, const Option*> declared;
  for (const Option& option : options) {
    // Declaring one costs more than parsing all that a command line has.
    if (!mayBeAmong(words, option)) continue;
    const std::string names = option.letter != 0 ? formatted("-{},--{}", option.letter, option.name)
                                                 : formatted("--{}", option.name);
    CLI::Option* added = option.value.empty() ? parser.add_flag(names) : parser.add_option(names);
    declared[added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)] = &option;
  }
  std::reverse(words.begin(), words.end());
  try {
    parser.parse(words);
  } catch (const CLI::ParseError& error) {
    throw UsageError(visible(error.what()));
  }
  std::vector<OptionUse> uses;
  std::map<const CLI::Option*, size_t> taken;
  for (const CLI::Option* parsed : parser.parse_order()) {
    uses.push_back({declared.at(parsed), parsed->results().at(taken[parsed]++)});
  }
  return uses;
}

}  // namespace bg
