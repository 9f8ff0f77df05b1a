#pragma once

#include <string>
#include <vector>

#include "runtime/delivery/inbox.hpp"

namespace bg {

/// Of notices: see Notice::key().
using Keys = std::vector<std::string>;

/// Notices that are claimed, and fit one reply to a host.
struct NotificationBundle {
  enum class Content {
    All,
    Waking,
    /// What wakes, for a route that speaks as the user, and so with no output. An alert would be
    /// nothing without its text, so it is only pointed to, and stays pending for another route.
    AsUser,
    EndsAsUser  ///< Likewise, and silent about alerts.
  };

  Keys keys;
  std::string text;  ///< Empty if there is nothing to deliver.
};

/// Takes the oldest, up to `limit` bytes. One that is too long even alone is shortened, since it
/// could never be delivered otherwise.
/// The `preface` comes first. It wakes nobody, so alone it makes a bundle only of Content::All.
NotificationBundle bundleNotifications(Inbox& inbox, NotificationBundle::Content content,
                                       size_t limit, const std::string& preface = {},
                                       const Keys& except = {});

/// What a wake says of a notice, on any route: nothing that the task or its launch has chosen.
std::string wakeLine(const std::string& key);

}  // namespace bg
