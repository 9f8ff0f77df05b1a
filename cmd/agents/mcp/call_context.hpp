#pragma once

#include <map>
#include <optional>
#include <string>

#include "store/base/clock.hpp"

// A server outlives a conversation's ID and its directory, so both are found anew for each call.
// A plugin adds them as the argument `_bg`, which no schema shows. Its members are all optional:
//   {owner, cwd, wakes: boolean, plain: boolean, byUser: boolean, env: {NAME: VALUE},
//    longestWaitSeconds}

namespace bg::mcp {

struct Client;
struct Request;

inline constexpr const char* kContextArgument = "_bg";

struct ServerSettings {
  std::optional<std::string> owner;
  bool brief = false;
  std::string directory;  ///< Where the server started.
};

/// Whose call it is, and what that conversation's host can do.
struct CallContext {
  std::string owner;
  std::string directory;                           ///< It may have been deleted.
  std::map<std::string, std::string> environment;  ///< On top of the server's, and never stored.
  std::optional<bool> wakes;                       ///< Unset where only the owner's bell can tell.
  std::optional<Millis> longestWait;               ///< The host cancels a call soon after this.
  bool plain =
      false;  ///< The model reads only the text: so no escape codes, and outcomes with output.
  bool byUser = false;  ///< The model does not see the reply, which is therefore no notification.
};

CallContext contextOf(const Request& request, const Client& client, const ServerSettings& settings);

}  // namespace bg::mcp
