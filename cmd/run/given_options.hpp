#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cmd/cli/command_line.hpp"
#include "store/model/task_option.hpp"

namespace bg {

/// Options of a task as a user or an agent gave them, in their order and not yet read.
class GivenOptions {
 public:
  struct Use {
    const TaskOption* option;
    std::string text;
    std::string label;  ///< What its author called it, for a message.
  };

  /// Makes the rows of the table options of `line`, whose uses come here.
  void declare(CommandLine& line, bool forEdit);

  void add(const TaskOption& option, std::string text, std::string label) {
    uses_.push_back({&option, std::move(text), std::move(label)});
  }

  [[nodiscard]] const std::vector<Use>& uses() const { return uses_; }
  [[nodiscard]] int64_t count(std::string_view name) const;
  [[nodiscard]] bool has(std::string_view name) const { return count(name) > 0; }

  /// The text of its last use.
  [[nodiscard]] std::optional<std::string> text(std::string_view name) const;

  /// That of --owner, or else the caller's.
  [[nodiscard]] std::string owner() const;

 private:
  std::vector<Use> uses_;
};

}  // namespace bg
