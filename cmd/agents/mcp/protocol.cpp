#include "cmd/agents/mcp/protocol.hpp"

#include <array>

#include "cmd/agents/mcp/tools.hpp"
#include "store/base/text.hpp"

namespace bg::mcp {
namespace {

constexpr std::array<std::string_view, 4> kHandshakeVersions{"2025-11-25", "2025-06-18",
                                                             "2025-03-26", "2024-11-05"};
constexpr std::string_view kStatelessVersion = "2026-07-28";

// Copying and printing a value recurse.
constexpr int kMaxDepth = 64;

constexpr std::string_view kInstructions =
    "Start slow commands (builds, test suites, servers) with bg_run, and do other work meanwhile. "
    "Its receipt says how you will hear of the end. To wait, call bg_wait once: bg_status and "
    "bg_logs are a single look, never a way to wait.";

bool isHandshakeVersion(const Json& version) {
  return version.is_string() && std::find(kHandshakeVersions.begin(), kHandshakeVersions.end(),
                                          version.get<std::string>()) != kHandshakeVersions.end();
}

std::string agreedVersion(const Request& initialize) {
  const Json& wanted = memberOf(initialize.params, "protocolVersion");
  return isHandshakeVersion(wanted) ? wanted.get<std::string>()
                                    : std::string(kHandshakeVersions[0]);
}

Json supportedVersions() {
  Json versions = kHandshakeVersions;
  versions.insert(versions.begin(), kStatelessVersion);
  return versions;
}

Json serverInfo() {
  return {{"name", "bg"}, {"version", BG_VERSION}};
}

Json capabilities() {
  return {{"tools", Json::object()}};
}

Json cacheable(Json result) {
  constexpr int kHourMs = 3'600'000;
  result["ttlMs"] = kHourMs;
  result["cacheScope"] = "private";
  return result;
}

bool isStateless(const Json& version) {
  if (version.is_null() || isHandshakeVersion(version)) return false;
  if (version == Json(kStatelessVersion)) return true;
  throw ProtocolError(ErrorCode::UnsupportedVersion, "Unsupported protocol version",
                      {{"supported", supportedVersions()}, {"requested", version}});
}

}  // namespace

const Json& memberOf(const Json& value, const char* key) {
  static const Json none;
  const auto member = value.find(key);
  return member == value.end() ? none : *member;
}

Json ProtocolError::replyTo(const Json& id, std::string_view revision) const {
  Json error{{"code", static_cast<int>(code_)}, {"message", what()}};
  if (!data_.is_null()) error["data"] = data_;
  Json reply{{"jsonrpc", "2.0"}, {"id", id}, {"error", std::move(error)}};
  if (id.is_null() && revision >= "2025-11-25") reply.erase("id");
  return reply;
}

void Client::learnFrom(const Request& request) {
  if (!request.stateless && request.method != "initialize") return;
  revision = request.stateless ? kStatelessVersion : agreedVersion(request);
  const Json& info = request.stateless ? memberOf(memberOf(request.params, "_meta"),
                                                  "io.modelcontextprotocol/clientInfo")
                                       : memberOf(request.params, "clientInfo");
  if (const Json& given = memberOf(info, "name"); given.is_string()) name = given;
}

Json Request::reply(Json result) const {
  if (stateless) {
    result["resultType"] = "complete";
    result["_meta"]["io.modelcontextprotocol/serverInfo"] = serverInfo();
  }
  return {{"jsonrpc", "2.0"}, {"id", id}, {"result", std::move(result)}};
}

Json parseMessage(std::string_view line) {
  const auto limitDepth = [](int depth, Json::parse_event_t, const Json&) {
    if (depth <= kMaxDepth) return true;
    throw ProtocolError(ErrorCode::InvalidRequest,
                        formatted("The message is nested more than {} levels deep", kMaxDepth));
  };
  try {
    return Json::parse(line, limitDepth);
  } catch (const Json::exception& error) {
    throw ProtocolError(ErrorCode::Parse, "The message is not JSON: " + jsonErrorText(error));
  }
}

Json idOf(const Json& message) {
  const Json& id = memberOf(message, "id");
  return id.is_string() || id.is_number() ? id : Json();
}

std::optional<Request> readRequest(const Json& message) {
  const Json& method = memberOf(message, "method");
  if (method.is_null() && (message.contains("result") || message.contains("error"))) return {};
  Request request{.id = idOf(message)};
  if (memberOf(message, "jsonrpc") != "2.0" || !method.is_string() ||
      (message.contains("id") && request.id.is_null())) {
    throw ProtocolError(ErrorCode::InvalidRequest,
                        "A message must be one object, with \"jsonrpc\": \"2.0\", a method, and a "
                        "string or a number as any id");
  }
  request.method = method.get<std::string>();
  const Json& params = memberOf(message, "params");
  if (params.is_object()) request.params = params;
  if (request.id.is_null()) return request;

  if (!params.is_object() && !params.is_null()) {
    throw ProtocolError(ErrorCode::InvalidParams, "The params must be an object");
  }
  const Json& meta = memberOf(params, "_meta");
  request.progressToken = memberOf(meta, "progressToken");
  request.stateless = isStateless(memberOf(meta, "io.modelcontextprotocol/protocolVersion"));
  constexpr const char* kCapabilities = "io.modelcontextprotocol/clientCapabilities";
  if (request.stateless && !memberOf(meta, kCapabilities).is_object()) {
    throw ProtocolError(ErrorCode::InvalidParams,
                        formatted("The request's _meta must have the object {}", kCapabilities));
  }
  request.stateless |= request.method == "server/discover";
  return request;
}

Json resultOf(const Request& request, bool brief) {
  if (request.method == "ping") return Json::object();
  if (request.method == "initialize") {
    return {{"protocolVersion", agreedVersion(request)},
            {"capabilities", capabilities()},
            {"serverInfo", serverInfo()},
            {"instructions", kInstructions}};
  }
  if (request.method == "server/discover") {
    return cacheable({{"supportedVersions", supportedVersions()},
                      {"capabilities", capabilities()},
                      {"instructions", kInstructions}});
  }
  if (request.method == "tools/list") {
    const Json list{{"tools", describeTools(brief)}};
    return request.stateless ? cacheable(list) : list;
  }
  throw ProtocolError(ErrorCode::MethodNotFound, "Unknown method: " + request.method);
}

}  // namespace bg::mcp
