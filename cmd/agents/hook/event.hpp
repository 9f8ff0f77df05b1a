#pragma once

#include <memory>
#include <string>

#include "cmd/views/json.hpp"

namespace bg {

/// What a host writes to a hook's stdin.
class HookEvent {
 public:
  /// Throws Error if the text is not an event.
  explicit HookEvent(const std::string& json);

  [[nodiscard]] std::string name() const { return text("hook_event_name"); }

  /// Empty if the event has none.
  [[nodiscard]] const std::string& conversationId() const { return conversationId_; }
  void setConversationId(std::string id) { conversationId_ = std::move(id); }

  /// A member that is a string, or else nothing.
  [[nodiscard]] std::string text(const char* key) const;

  /// The whole object, but for what is nested deeper than any tool's arguments.
  [[nodiscard]] const Json& json() const { return *json_; }

 private:
  std::shared_ptr<const Json> json_;
  std::string conversationId_;
};

}  // namespace bg
