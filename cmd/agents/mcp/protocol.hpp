#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "cmd/views/json.hpp"
#include "store/base/error.hpp"

// JSON-RPC 2.0 and the two families of MCP: revisions up to 2025-11-25 begin with `initialize`, and
// later ones name their revision in every request.

namespace bg::mcp {

inline constexpr size_t kMaxMessageBytes = size_t{1} << 20;

enum class ErrorCode {
  Parse = -32700,
  InvalidRequest = -32600,
  MethodNotFound = -32601,
  InvalidParams = -32602,
  Internal = -32603,
  UnsupportedVersion = -32022
};

/// A failure that is answered with a JSON-RPC error.
class ProtocolError : public Error {
 public:
  ProtocolError(ErrorCode code, const std::string& message, Json data = {})
      : Error(message), code_(code), data_(std::move(data)) {}

  /// A null `id` is one that could not be read. How that is written depends on the revision.
  [[nodiscard]] Json replyTo(const Json& id, std::string_view revision = {}) const;

 private:
  ErrorCode code_;
  Json data_;
};

/// A request, or a notification if its id is null.
struct Request {
  Json id;
  std::string method;
  Json params = Json::object();
  Json progressToken;
  bool stateless = false;  ///< It is of the family that has no handshake.

  [[nodiscard]] Json reply(Json result) const;
};

/// What a client has said of itself so far.
struct Client {
  std::string name;
  std::string revision;

  void learnFrom(const Request& request);
  [[nodiscard]] bool maySendBatches() const { return revision == "2025-03-26"; }
};

/// Throws ProtocolError.
Json parseMessage(std::string_view line);

/// Null unless the message has an id that can be answered.
Json idOf(const Json& message);

/// Nothing for a response, since this server asks nothing. Throws ProtocolError.
std::optional<Request> readRequest(const Json& message);

/// The result of any method but tools/call. Throws ProtocolError for one that is unknown.
Json resultOf(const Request& request, bool brief);

/// A member of an object; null if there is none, or if `value` is no object.
const Json& memberOf(const Json& value, const char* key);

}  // namespace bg::mcp
