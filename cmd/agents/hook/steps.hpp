#pragma once

#include <functional>
#include <string>

#include "cmd/agents/hook/host.hpp"
#include "cmd/agents/hook/notification_bundle.hpp"

// What hosts do at their events, in the hook protocol that they share.

namespace bg {

/// The user's prompt waits for the hook, and a notification can wait for the next one.
inline constexpr Millis kHookLockPatience = 2s;

/// Hosts ignore a Stop hook that continues the turn more often in a row.
inline constexpr size_t kMostContinuations = 8;

/// Gives a bundle to the host, or throws.
using HandOver = std::function<void(const NotificationBundle& bundle)>;

/// Prints the reply that adds the bundle to the model's context.
HandOver asContext(const HookEvent& event);

/// Prints the reply to Stop that refuses to stop, with the bundle as its reason. Hosts make a
/// prompt of that, so it quotes no output.
HandOver asBlock();

/// Claims a bundle, hands it over and acknowledges it. False if there was none.
bool deliver(const HookCall& call, NotificationBundle::Content content, const HandOver& handOver);

/// At a prompt: delivers all that is pending, as context.
void addContext(const HookCall& call);

/// At the end of a turn: delivers what wakes, unless the host would ignore it.
void continueTurn(const HookCall& call, const HandOver& handOver);

}  // namespace bg
