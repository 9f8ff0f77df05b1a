#pragma once

#include <string>

#include "runtime/delivery/inbox.hpp"

namespace bg {

/// Notifications that are claimed, and fit one reply to a host.
struct Parcel {
  enum class Content { All, Waking };

  TaskIds ids;
  std::string text;
};

/// Takes the oldest, up to `limit` bytes. One that is too long even alone has its name and its
/// error shortened, since it could never be delivered otherwise.
Parcel packParcel(Inbox& inbox, Parcel::Content content, size_t limit);

}  // namespace bg
