#include "store/model/recipe.hpp"

#include "store/model/task_options.hpp"

namespace bg {

std::vector<std::string> Recipe::needed(Until until) const {
  std::vector<std::string> tasks;
  for (const Need& need : needs) {
    if (need.until == until) tasks.push_back(need.task);
  }
  return tasks;
}

void Recipe::fields(const Recipe& self, FieldWriter& field) {
  for (const TaskOption& option : taskOptions()) {
    if (option.key.empty()) continue;
    option.visit([&](auto member) { field(option.key, self.*member); },
                 [&](Until until) { field(option.key, self.needed(until)); });
  }
}

void Recipe::fields(Recipe& self, const FieldReader& field) {
  for (const TaskOption& option : taskOptions()) {
    if (option.key.empty()) continue;
    option.visit([&](auto member) { field(option.key, self.*member); },
                 [&](Until until) {
                   std::vector<std::string> tasks;
                   field(option.key, tasks);
                   for (std::string& task : tasks) self.needs.push_back({std::move(task), until});
                 });
  }
}

}  // namespace bg
