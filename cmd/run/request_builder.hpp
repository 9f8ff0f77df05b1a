#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cmd/run/given_options.hpp"
#include "runtime/control/edit.hpp"
#include "runtime/launch/input_copy.hpp"

namespace bg {

/// Makes requests of given options, and reads what those refer to: tasks, paths, a list, an input.
/// Each call throws UsageError for what was given wrongly.
class RequestBuilder {
 public:
  explicit RequestBuilder(const GivenOptions& given) : given_(given) {}

  /// `request` with the options applied over it, and with `program` as its command unless that is
  /// empty. `caller` is the owner by whom the names of tasks are looked up.
  LaunchRequest over(LaunchRequest request, const std::vector<std::string>& program,
                     const std::string& caller);

  /// For this process's own command line: a new task, or with --rerun an earlier one's successor.
  LaunchRequest launch(const std::vector<std::string>& program);

  TaskEdit edit(Database& database, const std::string& id, const std::vector<std::string>& program);

  /// Once the task has its own link to the input.
  void dropInputCopy() { inputCopy_.reset(); }

 private:
  void apply(Recipe& recipe, const std::string& caller) const;
  void takeCommand(Recipe& recipe, const std::vector<std::string>& program) const;
  void takeInput(LaunchRequest& request, const std::string& path);
  void takeRedirectedInput(LaunchRequest& request);

  const GivenOptions& given_;
  std::optional<InputCopy> inputCopy_;
};

}  // namespace bg
