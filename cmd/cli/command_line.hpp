#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bg {

/// Everything that is said about a command. Its help, its man page and its shell completion are all
/// made from this and from its options. Lists have one item a line.
struct Manual {
  std::string_view name;
  std::string_view summary;
  std::string_view usage;        ///< Each form, without the command's name.
  std::string_view description;  ///< Paragraphs.
  std::string_view examples;     ///< A line that starts with '#' explains those after it.
  std::string_view exitStatus = "0 on success, 1 on failure, 2 for bad usage.";
  std::string_view operand = "ID";  ///< As Option::value; PROGRAM also ends the options.
  int failureCode = 1;
  int usageCode = 2;
};

struct Option {
  char letter = 0;
  std::string_view name;
  std::string_view
      value;  ///< Empty for a flag. Completion knows ID, QUEUE, FILE, DIR and a few more.
  std::string_view help;
  std::function<void(const std::string&)> take;
  std::string_view group;  ///< Its heading in the help.
  bool common = false;     ///< If any option is, -h shows only those.
  bool repeats = false;
};

struct OptionUse {
  const Option* option;
  std::string value;
};

/// A command's options and arguments. Names are given as "-n, --name NAME", "--json" and so on.
class CommandLine {
 public:
  CommandLine(const Manual& manual, std::vector<std::string> arguments);

  /// Puts the options that follow under this heading.
  void beginGroup(std::string_view heading) { group_ = heading; }

  /// Calls `take` for each use, in the order of the command line.
  Option& add(std::string_view names, std::string_view help,
              std::function<void(const std::string&)> take);

  Option& flag(std::string_view names, std::string_view help, bool& target, bool value = true) {
    return add(names, help, [&target, value](const std::string&) { target = value; });
  }

  template <typename Target>
  void option(std::string_view names, std::string_view help, Target& target) {
    add(names, help, [&target](const std::string& text) { target = text; });
  }

  template <typename Target, typename Parse>
  void option(std::string_view names, std::string_view help, Target& target, Parse parse) {
    add(names, help, [&target, parse](const std::string& text) { target = parse(text); });
  }

  /// Hands out the options, and returns the operands. Call it once, after the last add(). Throws
  /// UsageError. For --help and the like it prints and exits.
  std::vector<std::string> parse();

  /// Before parse(): removes "--" and what follows it, and returns the latter.
  std::optional<std::vector<std::string>> takeAfterDashes();

  /// What -h prints.
  [[nodiscard]] std::string shortHelp() const;

  /// Unparsed; empty if there is none.
  [[nodiscard]] std::string_view firstArgument() const {
    return arguments_.empty() ? std::string_view() : arguments_.front();
  }

  /// Whether these operands were given side by side, with no option or "--" between them.
  [[nodiscard]] bool givenInOneRun(const std::vector<std::string>& operands) const;

  [[nodiscard]] bool given(std::string_view name) const;
  [[nodiscard]] size_t optionCount() const { return uses_.size(); }

  /// Throws UsageError if more than one of these options was given.
  void refuseTogether(std::initializer_list<std::string_view> names) const;

 private:
  const Manual& manual_;
  std::vector<std::string> arguments_;
  std::string_view group_ = "Options";
  std::vector<Option> options_;
  std::vector<OptionUse> uses_;
};

}  // namespace bg
