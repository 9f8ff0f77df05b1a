#pragma once

#include <optional>
#include <string>

#include "cmd/cli/command_line.hpp"
#include "cmd/run/batch_options.hpp"
#include "runtime/control/launch.hpp"

namespace bg {

/// The options of bg-run that say what to launch.
class RunOptions {
 public:
  explicit RunOptions(CommandLine& line);

  /// Parses the command line, and reads what it refers to: other tasks, and the input.
  const LaunchRequest& parse();

  /// Once the task has its own link to the input.
  void dropInputCopy() { inputCopy_.reset(); }

 private:
  void declareCommandOptions();
  void declareLimitOptions();
  void declareDeliveryOptions();
  void declareWorkflowOptions();
  void declareSlotOptions();
  void declareSlurmOptions();
  void takeCommand(std::vector<std::string> operands);
  void startFromEarlierTask(const Home& home);
  void takeDependencies(const Home& home);
  void takeDirectory();
  void takeInput(const Home& home);
  [[nodiscard]] bool mayWaitForOthers() const;

  CommandLine& line_;
  LaunchRequest request_;
  Recipe& recipe_ = request_.recipe;
  std::optional<std::string> script_;
  std::optional<std::string> shell_;
  std::optional<std::string> directory_;
  std::optional<std::string> input_;
  std::optional<std::string> rerun_;
  std::vector<std::string> after_;
  std::optional<InputCopy> inputCopy_;
  std::optional<BatchOptions> batch_;
};

/// The recipe of an earlier task, for running it again. A dependency that it no longer needs to
/// wait for, because it was met and has since been cleaned away, is left out.
LaunchRequest rerunRequest(Database& database, const std::string& id);

}  // namespace bg
