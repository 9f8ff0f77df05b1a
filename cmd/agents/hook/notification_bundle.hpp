#pragma once

#include <string>

#include "cmd/agents/hook/conversation.hpp"
#include "runtime/delivery/inbox.hpp"

namespace bg {

/// Notifications that are claimed, and fit one reply to a host.
struct NotificationBundle {
  enum class Content { All, Waking };

  TaskIds ids;
  std::string text;  ///< Empty if there is nothing to deliver.

  /// Without the last lines of failed tasks, for a route that speaks as the user.
  std::string textWithoutOutput;
};

/// Takes the oldest, up to `limit` bytes. One that is too long even alone has its name and its
/// error shortened, since it could never be delivered otherwise.
/// The `preface` comes first. It wakes nobody, so alone it makes a bundle only of Content::All.
NotificationBundle bundleNotifications(Inbox& inbox, NotificationBundle::Content content,
                                       size_t limit, const std::string& preface = {},
                                       const TaskIds& except = {});

inline constexpr std::string_view kStoppedPreamble =
    "These background tasks were stopped when this conversation was left";

/// One line that names the tasks which were stopped when the conversation was left. Empty if none.
std::string stoppedLine(Database& database, const Conversation& conversation);

}  // namespace bg
