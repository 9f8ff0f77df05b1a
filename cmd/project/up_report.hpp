#pragma once

#include <string>
#include <vector>

#include "cmd/project/plan.hpp"
#include "cmd/views/json.hpp"
#include "runtime/wait/wait.hpp"

namespace bg {

/// Sentences about what is odd in a plan, and no failure.
std::vector<std::string> remarksOn(const Plan& plan);

/// How a project stands, for a person or an agent.
class UpReport {
 public:
  /// Reads the plan's tasks as they are now.
  UpReport(Database& database, const Plan& plan, const UpOrder& order);

  /// A row for each task: its name, state, port and ID, and what was done about it.
  [[nodiscard]] std::string table(bool coloured) const;

  /// {tasks: [snapshot], actions: {name: word}, ports: {name: number}}
  [[nodiscard]] Json json() const;

  [[nodiscard]] bool failed() const;

  /// The first few failures that are not merely the result of another, each with the telling lines
  /// of its output, marked as that.
  [[nodiscard]] std::vector<std::string> causes() const;

  /// The tasks whose ends this reports.
  [[nodiscard]] TaskIds ended() const;

 private:
  struct Row {
    const PlannedTask* planned;
    std::optional<Task> task;
    std::string trouble;
    std::optional<std::string> failedNeed;  ///< It has not started, and will not for want of this.
  };

  [[nodiscard]] std::string stateOf(const Row& row) const;
  [[nodiscard]] std::string noteOn(const Row& row) const;

  Database& database_;
  const Plan& plan_;
  bool dryRun_;
  std::vector<Row> rows_;
};

}  // namespace bg
