#pragma once

#include <string>
#include <string_view>

// The hook protocol that Claude Code and Codex document.

namespace bg {

struct Host {
  std::string_view name;
  size_t contextBytes;  ///< What one hook may add. The host cuts anything longer.
  bool canRewake;
};

inline constexpr Host kClaude{"claude", 10'000, true};
// Codex allows about 2,500 tokens, and IDs and paths can take one for every two bytes.
inline constexpr Host kCodex{"codex", 5'000, false};

/// Hosts ignore a Stop hook that continues the turn more often in a row.
inline constexpr size_t kMostContinuations = 8;

/// Throws UsageError.
Host parseHost(std::string_view text);

struct HookEvent {
  std::string name;
  std::string conversationId;  ///< Empty if the event has none.
};

/// Throws Error if the text is not an event.
HookEvent parseHookEvent(const std::string& json);

/// The reply that adds `text` to the model's context.
std::string contextReply(const HookEvent& event, const std::string& text);

/// The reply to Stop that has the turn go on with `text`.
std::string continueReply(const std::string& text);

/// The host's settings that run `executable` at each event.
std::string hookSettings(const Host& host, const std::string& executable);

}  // namespace bg
