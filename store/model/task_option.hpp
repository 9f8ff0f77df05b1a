#pragma once

#include <string_view>
#include <variant>

#include "store/model/recipe.hpp"

namespace bg {

/// All that is known about one option of a task. From it come the stored recipe, the options of
/// bg-run and bg-edit with their help and completion, the agents' bg_run, and the rules for what
/// goes together and what an edit may change.
struct TaskOption {
  /// How its value is read. cmd/run/option_value.cpp has the parsers.
  enum class Syntax {
    Flag,  ///< Sets its member, or clears it if the name starts with "no-".
    Text,
    Filled,  ///< Text that is not blank, as it would be from a variable that is not set.
    Key,     ///< The same, trimmed.
    Path,    ///< The same. In a project's file, it counts from that file's folder.
    Name,
    Variable,
    Assignment,
    Slots,
    Integer,
    Retries,  ///< An integer, or "unlimited".
    Port,
    Duration,
    TimeLimit,  ///< A duration, or 0 or "none" for no limit.
    Time,
    Schedule,
    Size,  ///< Or 0 or "none" for no limit.
    Grid,
    Jobs,  ///< An integer, 0 for as many as can be, or a percentage of the CPUs.
    OutputCap,
    Signal,
    Policy,
    SlurmArgument
  };

  enum class Editable { Never, WhileWaiting, WhileActive };

  template <typename... Types>
  using MemberOf = std::variant<std::monostate, Until, Types Recipe::*...>;
  /// None for an option that only the launch acts on. An Until stands for those of Recipe::needs.
  using Member = MemberOf<bool, int, int64_t, Millis, Restart, std::string, std::optional<int>,
                          std::optional<int64_t>, std::optional<Millis>, std::optional<std::string>,
                          std::vector<std::string>>;

  std::string_view spelling;  ///< As in "-t, --timeout DUR". Empty for what is only stored.
  std::string_view key;       ///< In the stored recipe, where it never changes.
  Member member;
  Syntax syntax = Syntax::Flag;
  std::string_view help;
  std::string_view group;  ///< Its heading in the help. Empty continues that of the row above.
  bool common = false;     ///< -h shows it, by the first sentence of its help.

  int64_t least = 0;
  int64_t most = INT32_MAX;   ///< Of an integer, or in bytes of a text.
  std::string_view needs;     ///< Names of options, of which one must be set beside it.
  std::string_view excludes;  ///< Names of options that cannot be. One of the two rows says so.
  std::string_view because;   ///< Why not.

  Editable editable = Editable::WhileWaiting;
  int protocol = 3;        ///< That of the first supervisor that would heed an edit of it.
  int activeProtocol = 3;  ///< Likewise, once the task has started.

  const char* agentName = nullptr;  ///< If bg_run takes it.
  std::string_view agentHelp;

  /// The long name, without its dashes.
  [[nodiscard]] constexpr std::string_view name() const {
    if (spelling.empty()) return {};
    const std::string_view rest = spelling.substr(spelling.find("--") + 2);
    return rest.substr(0, rest.find(' '));
  }

  /// What a message calls it: its flag, or for an agent its argument.
  [[nodiscard]] std::string label() const;

  /// Whether its member is a list that each use adds to.
  [[nodiscard]] bool repeats() const {
    return std::holds_alternative<Until>(member) ||
           (std::holds_alternative<std::vector<std::string> Recipe::*>(member) &&
            syntax != Syntax::Slots);
  }

  [[nodiscard]] bool differs(const Recipe& one, const Recipe& other) const;

  /// Whether it has an effect on `recipe`. A value that is the default, or empty, has none.
  [[nodiscard]] bool isSetIn(const Recipe& recipe) const;

  /// Calls one of the two with its member, if it has one.
  void visit(auto withPointer, auto withUntil) const {
    std::visit(
        [&]<typename Alternative>(Alternative held) {
          if constexpr (std::is_member_pointer_v<Alternative>) withPointer(held);
          if constexpr (std::is_same_v<Alternative, Until>) withUntil(held);
        },
        member);
  }
};

}  // namespace bg
