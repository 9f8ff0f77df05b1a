#include "cmd/agents/mcp/tool_call.hpp"

#include <filesystem>

#include "runtime/delivery/alert_message.hpp"
#include "runtime/lookup/lookup.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/tables/alerts.hpp"

namespace bg::mcp {
namespace {

// Clients give up on a call that is silent for a minute or so.
constexpr Millis kHeartbeat = 10s;

std::string progressLine(Database& database, Wait& wait) {
  const std::set<std::string>& running = wait.running();
  return statusLine(database, wait.task(*running.begin())) +
         (running.size() > 1 ? formatted("; {} more running", running.size() - 1) : "");
}

}  // namespace

std::string ToolCall::meantId(Database& database, std::string_view text, Intent intent) const {
  if (trimmed(text).empty()) {
    throw UsageError(
        "Task ID is required. To list tasks, call bg_status without taskId, or with search \"*\"");
  }
  MeantTask meant = findMeantTask(database, text, {context.owner, context.directory}, intent);
  if (meant.remark) remarkOnName = (remarkOnName ? *remarkOnName + "; " : "") + *meant.remark;
  return std::move(meant.id);
}

Task ToolCall::namedTask(Database& database, Intent intent) const {
  return settleAndLoad(database, meantId(database, arguments.text("taskId").value_or(""), intent));
}

std::string ToolCall::directory() const {
  namespace fs = std::filesystem;
  const std::string given = arguments.text("cwd").value_or("");
  if (given.empty()) return context.directory;
  const bool fromHome = given == "~" || given.starts_with("~/");
  const fs::path path = fromHome ? fs::path(environmentValue("HOME") + given.substr(1))
                                 : fs::path(context.directory) / given;
  if (std::error_code ignored; !fs::is_directory(path, ignored)) {
    throw UsageError(formatted("The cwd {} is not a directory", visible(path.string())));
  }
  return absolutePath(path.lexically_normal());
}

void ToolCall::adoptEnvironment() const {
  for (const auto& [name, value] : context.environment) setenv(name.c_str(), value.c_str(), 1);
}

std::optional<std::string> ToolCall::collector() const {
  return context.byUser ? std::nullopt : std::optional(context.owner);
}

std::string ToolCall::remarked(const std::string& text) const {
  std::string head = remarkOnName ? formatted("[{}.]\n", *remarkOnName) : "";
  for (const auto& [task, alert] : alerts) {
    head += formatted("Alert: {} {}.\n{}\n", task.id, visible(summaryOf(task, alert.value())),
                      quotedAlert(alert.value()));
  }
  return head + text;
}

void ToolCall::reply(const std::string& message, Json structured) const {
  // Some hosts show the model only the structured result.
  if (!alerts.empty()) structured["message"] = remarked(message);
  send(remarked(message), std::move(structured));
  if (alerts.empty()) return;
  Database database(Home::locate());
  for (const Notice& notice : alerts) acknowledge(database, {notice.key()});
}

void ToolCall::send(const std::string& text, Json structured) const {
  if (remarkOnName) structured["remark"] = *remarkOnName;
  if (!brief) return caller.reply(text, std::move(structured));
  const int64_t asked = arguments.count("maxBytes", 0, INT32_MAX).value_or(0);
  if (std::ssize(text) <= kBriefBytes || asked > 0) return caller.reply(text);
  constexpr std::string_view kNote = "\n[Cut at 8 KiB.]";
  std::string start;
  forEachCharacter(std::string_view(text).substr(0, kBriefBytes - kNote.size()),
                   [&](const Character& character) {
                     if (character.codePoint >= 0) start += character.bytes;
                   });
  caller.reply(start.append(kNote));
}

void ToolCall::replyAbout(const Task& task, const std::string& message, const Json& more) const {
  Json structured{{"task", snapshotOf(task)}, {"message", message}};
  structured.update(more);
  reply(message, std::move(structured));
}

Instant ToolCall::deadlineAfter(std::optional<Millis> patience) const {
  return std::min(patience ? now() + *patience : kNever,
                  context.longestWait ? now() + *context.longestWait : kNever);
}

bool ToolCall::takeAlerts(Wait& wait) const {
  constexpr size_t kMostInReply = 2;
  if (alerts.empty()) alerts = wait.takeAlerts(kMostInReply);
  return !alerts.empty();
}

void ToolCall::block(Database& database, Wait& wait, const Goal& goal) const {
  wait.claimAlerts();
  wait.watcher().watchInput(caller.cancellation());
  try {
    wait.watcher().watchStore();
  } catch (const Error& error) {
    warn(formatted("{}. Progress, readiness and alerts will come late", error.what()));
  }
  std::string reported;
  Instant nextBeat = kNever;
  for (Watcher::Events events; !events.input;) {
    const Instant stop = std::min(goal.deadline, goal.stopTime(events));
    // Before the look, or an alert that is raised in between would be in neither.
    const Instant nextAlert = nextAlertTime(database, context.owner);
    if (takeAlerts(wait) || wait.running().empty() || now() >= stop) return;
    if (caller.wantsProgress()) {
      const std::string line = progressLine(database, wait);
      if (line != reported || now() >= nextBeat) {
        caller.reportProgress(reported = line);
        nextBeat = now() + kHeartbeat;
      }
    }
    events = wait.step(std::min({stop, nextBeat, nextAlert}));
  }
  throw Cancelled{};
}

}  // namespace bg::mcp
