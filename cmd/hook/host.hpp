#pragma once

#include <string>
#include <string_view>

#include "cmd/hook/conversation.hpp"
#include "cmd/hook/event.hpp"

namespace bg {

/// One run of bg-hook.
struct HookCall {
  HookEvent event;
  Conversation conversation;
  size_t contextBytes = 0;  ///< The host's.
  bool rewake = false;      ///< --rewake
  bool plugin = false;      ///< --plugin
};

/// An agent host whose hooks run bg-hook. Each is defined in the file of its name.
struct Host {
  std::string_view name;
  size_t contextBytes;  ///< What one hook may add. The host cuts anything longer.

  /// Does what the event calls for, and returns the exit code.
  int (*answer)(HookCall& call);

  /// The settings that run the shell command at each event. Null if only a plugin sets it up.
  std::string (*settings)(const std::string& command);
};

extern const Host kClaude;
extern const Host kCodex;

/// Throws UsageError.
Host parseHost(std::string_view text);

}  // namespace bg
