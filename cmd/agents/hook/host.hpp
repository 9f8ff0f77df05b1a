#pragma once

#include <string>
#include <string_view>

#include "cmd/agents/hook/conversation.hpp"
#include "cmd/agents/hook/event.hpp"

namespace bg {

struct Host;

/// One run of bg-hook.
struct HookCall {
  const Host& host;
  std::optional<Process> hostProcess;
  HookEvent event;
  Conversation conversation;
  bool rewake = false;  ///< --rewake
};

/// An agent host whose hooks run bg-hook. Each is defined in the file of its name.
struct Host {
  std::string_view name;
  size_t contextBytes = 0;  ///< What one hook may add. The host cuts anything longer.

  const char* promptKey = "";  ///< The member of an event that identifies its turn.

  /// The host that runs this hook, if that can be told.
  std::optional<Process> (*process)();

  /// Whether an entry of its transcript is something that the model said.
  bool (*isModelReply)(const Json& entry) = nullptr;

  /// Does what the event calls for, and returns the exit code.
  int (*answer)(HookCall& call);

  /// Corrects an event's conversation ID. Null if the host's can be believed.
  void (*identify)(HookEvent& event) = nullptr;

  /// At a prompt: the processes that the user may be typing at, given those of the last prompt.
  /// Null if that is process().
  std::vector<Process> (*windows)(const HookCall& call,
                                  const std::vector<std::string>& known) = nullptr;

  /// Whether it would erase what a hook writes on the terminal at SessionEnd.
  bool redrawsAtExit = false;
};

extern const Host kClaude;
extern const Host kCodex;
extern const Host kGemini;
extern const Host kOpencode;
extern const Host kPi;

std::optional<Process> parentProcess();

/// Throws UsageError.
Host parseHost(std::string_view text);

}  // namespace bg
