#include "runtime/execution.hpp"

#include "runtime/local_execution.hpp"
#include "runtime/local_remains.hpp"

namespace bg {

std::unique_ptr<Execution> prepareExecution(const Recipe& /*recipe*/, std::string_view /*id*/,
                                            const ChildPlan& command) {
  return std::make_unique<LocalExecution>(command);
}

void signalTask(const Task& task, int number) {
  signalLocalTask(task, number);
}

std::vector<std::string> killRemains(const Home& home, const std::vector<Task>& lost) {
  return killLocalRemains(home, lost);
}

}  // namespace bg
