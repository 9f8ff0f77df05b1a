#include <nlohmann/json.hpp>

#include "cmd/hook/steps.hpp"

namespace bg {
namespace {

int answerCodex(HookCall& call) {
  const std::string event = call.event.name();
  if (event == "SessionStart" || event == "UserPromptSubmit") addContext(call);
  if (event == "Stop") continueTurn(call, asBlock());
  if (event == "SessionEnd") endConversation(call);
  return 0;
}

std::string codexSettings(const std::string& command) {
  return settingsText(hookSettings(command));
}

}  // namespace

// Codex allows about 2,500 tokens, and IDs and paths can take one for every two bytes.
const Host kCodex{"codex", 5'000, answerCodex, codexSettings};

}  // namespace bg
