#include "runtime/lookup/owner.hpp"

#include "store/base/strings.hpp"
#include "store/model/home.hpp"

namespace bg {

std::optional<std::string> namedOwner(const std::optional<std::string>& given) {
  if (given) return given;
  for (const char* variable :
       {"BG_OWNER", "CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "PI_SESSION_ID"}) {
    std::string owner(trimmed(environmentValue(variable)));
    if (owner.empty()) continue;
    // A subagent's thread gets no notification, so its tasks are its whole session's.
    const std::string session =
        variable == std::string_view("CODEX_THREAD_ID") ? environmentValue("CODEX_SESSION_ID") : "";
    return session.empty() ? owner : session;
  }
  return std::nullopt;
}

std::string currentOwner(const std::optional<std::string>& given) {
  return namedOwner(given).value_or("default");
}

std::string enclosingTaskId() {
  return environmentValue("BG_TASK_ID");
}

}  // namespace bg
