#include "cmd/hook/host.hpp"

#include <nlohmann/json.hpp>

#include "cmd/views/json.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {

Host parseHost(std::string_view text) {
  for (const Host& host : {kClaude, kCodex}) {
    if (lowerCase(trimmed(text)) == host.name) return host;
  }
  throw UsageError(formatted("'{}' is not a host. Use claude or codex", visible(text)));
}

HookEvent parseHookEvent(const std::string& json) {
  const auto skipNested = [](int depth, Json::parse_event_t, const Json&) { return depth <= 1; };
  Json event;
  try {
    event = Json::parse(json, skipNested);
  } catch (const Json::exception& error) {
    throw Error("Cannot read the event on stdin: " + jsonErrorText(error));
  }
  const auto text = [&](const char* key) {
    const auto member = event.find(key);
    return member != event.end() && member->is_string() ? member->get<std::string>() : "";
  };
  if (text("hook_event_name").empty()) {
    throw Error("Cannot read the event on stdin: it is not a JSON object with a hook_event_name");
  }
  return {text("hook_event_name"), std::string(trimmed(text("session_id")))};
}

std::string contextReply(const HookEvent& event, const std::string& text) {
  return jsonText(
      {{"hookSpecificOutput", {{"hookEventName", event.name}, {"additionalContext", text}}}});
}

std::string continueReply(const std::string& text) {
  return jsonText({{"decision", "block"}, {"reason", text}});
}

std::string hookSettings(const Host& host, const std::string& executable) {
  constexpr int kWeekSeconds = 7 * 24 * 3600;
  // Enough to settle a lost Slurm task while its controller is silent.
  constexpr int kReplySeconds = 30;
  const std::string command = shellQuoted({executable, "--host", std::string(host.name)});
  Json events;
  for (const std::string event : {"SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"}) {
    Json hooks = Json::array();
    hooks.push_back({{"type", "command"},
                     {"command", command},
                     {"timeout", event == "SessionEnd" ? 1 : kReplySeconds}});
    if (host.canRewake && (event == "SessionStart" || event == "Stop")) {
      // With exec the host is the waiter's parent, whose end it can see.
      hooks.push_back({{"type", "command"},
                       {"command", formatted("exec {} --rewake", command)},
                       {"asyncRewake", true},
                       {"timeout", kWeekSeconds}});
    }
    events[event].push_back({{"hooks", hooks}});
  }
  return Json{{"hooks", events}}.dump(2, ' ', false, Json::error_handler_t::replace);
}

}  // namespace bg
