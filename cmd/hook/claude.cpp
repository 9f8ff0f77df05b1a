#include <unistd.h>

#include <nlohmann/json.hpp>

#include "cmd/hook/rewake.hpp"
#include "cmd/hook/steps.hpp"
#include "store/base/format.hpp"

namespace bg {
namespace {

constexpr int kWakeTheAgent = 2;

int answerClaude(HookCall& call) {
  if (call.rewake) {
    const auto onStderr = [](const Parcel& parcel) {
      writeAll(STDERR_FILENO, parcel.text, "standard error");
    };
    return awaitWake(call, onStderr) ? kWakeTheAgent : 0;
  }
  const std::string event = call.event.name();
  if (event == "SessionStart" || event == "UserPromptSubmit") addContext(call);
  if (event == "Stop") continueTurn(call, asBlock());
  if (event == "SessionEnd") endConversation(call);
  return 0;
}

std::string claudeSettings(const std::string& command) {
  constexpr int kWeekSeconds = 7 * 24 * 3600;
  Json settings = hookSettings(command);
  for (const char* event : {"SessionStart", "Stop"}) {
    // With exec the host is the waiter's parent, whose end it can see.
    settings["hooks"][event][0]["hooks"].push_back(
        {{"type", "command"},
         {"command", formatted("exec {} --rewake", command)},
         {"asyncRewake", true},
         {"timeout", kWeekSeconds}});
  }
  return settingsText(settings);
}

}  // namespace

const Host kClaude{"claude", 10'000, answerClaude, claudeSettings};

}  // namespace bg
