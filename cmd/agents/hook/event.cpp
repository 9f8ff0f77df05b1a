#include "cmd/agents/hook/event.hpp"

#include <nlohmann/json.hpp>

#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {

HookEvent::HookEvent(const std::string& json) {
  // Copying and printing a value take stack for each level.
  constexpr int kDeepest = 16;
  const auto shallow = [](int depth, Json::parse_event_t, const Json&) {
    return depth <= kDeepest;
  };
  try {
    json_ = std::make_shared<const Json>(Json::parse(json, shallow));
  } catch (const Json::exception& error) {
    throw Error("Cannot read the event on stdin: " + jsonErrorText(error));
  }
  if (name().empty()) {
    throw Error("Cannot read the event on stdin: it is not a JSON object with a hook_event_name");
  }
  conversationId_ = trimmed(text("session_id"));
}

std::string HookEvent::text(const char* key) const {
  const auto member = json_->find(key);
  return member != json_->end() && member->is_string() ? member->get<std::string>() : "";
}

}  // namespace bg
