#include "store/model/task_option.hpp"

#include "store/base/audience.hpp"
#include "store/base/format.hpp"

namespace bg {

std::string TaskOption::label() const {
  return std::string(worded(formatted("--{}", name()), agentName != nullptr ? agentName : name()));
}

bool TaskOption::differs(const Recipe& one, const Recipe& other) const {
  bool different = false;
  visit([&](auto pointer) { different = one.*pointer != other.*pointer; },
        [&](Until until) { different = one.needed(until) != other.needed(until); });
  return different;
}

bool TaskOption::isSetIn(const Recipe& recipe) const {
  static const Recipe defaults;
  if (const auto* text = std::get_if<std::optional<std::string> Recipe::*>(&member)) {
    return !(recipe.**text).value_or("").empty();
  }
  if (const auto* flag = std::get_if<bool Recipe::*>(&member)) {
    if (recipe.**flag == name().starts_with("no-")) return false;
  }
  return differs(recipe, defaults);
}

}  // namespace bg
