#pragma once

#include <optional>
#include <string>

#include "cmd/cli/command_line.hpp"
#include "cmd/run/batch_options.hpp"
#include "runtime/control/edit.hpp"
#include "runtime/launch/input_copy.hpp"

namespace bg {

/// The options of bg-run that say what to launch, for a new task or over a waiting one.
class RunOptions {
 public:
  enum class Use { Launch, Edit };

  explicit RunOptions(CommandLine& line, Use use = Use::Launch);

  /// Parses the command line, and reads what it refers to: other tasks, and the input.
  const LaunchRequest& parse();

  /// For Use::Edit, once the line is parsed: the task with the options applied, and with `program`
  /// as its command unless that is empty.
  TaskEdit edit(Database& database, const std::string& id, const std::vector<std::string>& program);

  /// That of --owner, once the line is parsed and before any edit().
  [[nodiscard]] const std::optional<std::string>& givenOwner() const { return recipe_.owner; }

  /// Once the task has its own link to the input.
  void dropInputCopy() { inputCopy_.reset(); }

 private:
  void declareCommandOptions();
  void declareLimitOptions();
  void declareDeliveryOptions();
  void declareWorkflowOptions();
  void declareSlotOptions();
  void declareSlurmOptions();
  [[nodiscard]] std::vector<std::string> commandOf(std::vector<std::string> operands) const;
  void applyOver(LaunchRequest request);
  void completeRequest(const Home& home, const std::string& caller, bool commandIsNew);
  void startFromEarlierTask(const Home& home);
  void takeDependencies(const Home& home, const std::string& caller);
  void takeDirectory();
  void takeInput(const Home& home);
  void takeRedirectedInput(const Home& home);

  CommandLine& line_;
  Use use_;
  LaunchRequest request_;
  Recipe& recipe_ = request_.recipe;
  std::optional<std::string> script_;
  std::optional<std::string> shell_;
  std::optional<std::string> directory_;
  std::optional<std::string> input_;
  std::optional<std::string> rerun_;
  std::vector<std::string> after_;
  std::vector<std::string> afterEnd_;
  std::vector<std::string> afterReady_;
  std::optional<InputCopy> inputCopy_;
  std::optional<BatchOptions> batch_;
};

}  // namespace bg
