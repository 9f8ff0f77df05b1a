#include "cmd/agents/setup/target.hpp"

#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {

const std::vector<const SetupTarget*>& setupTargets() {
  static const std::vector targets{&kClaudeSetup,   &kCodexSetup, &kGeminiSetup,
                                   &kOpencodeSetup, &kPiSetup,    &kBootSetup};
  return targets;
}

const SetupTarget& parseSetupTarget(std::string_view text) {
  std::string wanted = lowerCase(trimmed(text));
  std::ranges::replace(wanted, '-', ' ');
  std::vector<std::string> names;
  for (const SetupTarget* target : setupTargets()) {
    if (wanted == target->name || wanted == lowerCase(target->title)) return *target;
    names.emplace_back(target->name);
  }
  throw UsageError(
      formatted("Cannot set up '{}'. Use one of: {}", visible(text), joined(names, ", ")));
}

}  // namespace bg
