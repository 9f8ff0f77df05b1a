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
  size_t contextBytes;  ///< What one hook may add. The host cuts anything longer.

  const char* promptKey;  ///< The member of an event that identifies its turn.

  /// The host that runs this hook, if that can be told.
  std::optional<Process> (*process)();

  /// Whether a line of its transcript is something that the model said.
  bool (*isModelReply)(std::string_view line);

  /// Does what the event calls for, and returns the exit code.
  int (*answer)(HookCall& call);

  /// Corrects an event's conversation ID. Null if the host's can be believed.
  void (*identify)(HookEvent& event) = nullptr;
};

extern const Host kClaude;
extern const Host kCodex;
extern const Host kGemini;

/// Throws UsageError.
Host parseHost(std::string_view text);

}  // namespace bg
