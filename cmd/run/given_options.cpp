#include "cmd/run/given_options.hpp"

#include <ranges>

#include "cmd/cli/values.hpp"
#include "runtime/lookup/owner.hpp"
#include "store/model/task_options.hpp"

namespace bg {

void GivenOptions::declare(CommandLine& line, bool forEdit) {
  for (const TaskOption& option : taskOptions()) {
    if (!option.group.empty()) line.beginGroup(option.group);
    if (option.spelling.empty() || (forEdit && option.editable == TaskOption::Editable::Never))
      continue;
    Option& added =
        line.add(option.spelling, option.help, [this, &option](const std::string& text) {
          add(option, text, formatted("--{}", option.name()));
        });
    added.common = option.common;
    added.repeats = option.repeats();
  }
}

int64_t GivenOptions::count(std::string_view name) const {
  return std::ranges::count(uses_, name, [](const Use& use) { return use.option->name(); });
}

std::optional<std::string> GivenOptions::text(std::string_view name) const {
  std::optional<std::string> last;
  for (const Use& use : uses_) {
    if (use.option->name() == name) last = use.text;
  }
  return last;
}

std::string GivenOptions::owner() const {
  const std::optional<std::string> given = text("owner");
  return currentOwner(given ? std::optional(parseName(*given)) : std::nullopt);
}

}  // namespace bg
