#pragma once

#include <string>

#include "cmd/agents/hook/host.hpp"
#include "cmd/agents/hook/notification_bundle.hpp"
#include "cmd/agents/hook/remarks.hpp"

// What hosts do at their events, in the hook protocol that they share.

namespace bg {

/// The user's prompt waits for the hook, and a notification can wait for the next one.
inline constexpr Millis kHookLockPatience = 2s;

/// Hosts ignore a Stop hook that continues the turn more often in a row.
inline constexpr size_t kMostContinuations = 8;

/// Prints the reply that adds the text to the model's context.
void printContext(const HookEvent& event, const std::string& text);

/// Prints a bundle of that content, or throws. One that speaks as the user is the reason of a reply
/// to Stop that refuses to stop, of which hosts make a prompt.
void handOver(const HookEvent& event, NotificationBundle::Content content,
              const NotificationBundle& bundle);

/// What a refusal to stop may hold now. Alerts are pointed to once, since the model may not follow.
NotificationBundle::Content contentOfBlock(const Conversation& conversation);

/// Claims a bundle, hands it over and acknowledges it. False if there was none.
bool deliver(const HookCall& call, NotificationBundle::Content content);

/// At a prompt: delivers all that is pending, as context.
void addContext(const HookCall& call);

/// At the end of a turn: delivers what wakes, unless the host would ignore it.
void continueTurn(const HookCall& call);

/// At SessionStart after compaction: names the running tasks.
void remindOfRunning(const HookCall& call);

}  // namespace bg
