#include <unistd.h>

#include <nlohmann/json.hpp>

#include "cmd/agents/hook/codex_thread.hpp"
#include "cmd/agents/hook/codex_wake.hpp"
#include "cmd/agents/hook/codex_window.hpp"
#include "cmd/agents/hook/transcript.hpp"

namespace bg {
namespace {

std::optional<Process> codexProcess() {
  // A shell may stand in between.
  std::optional<Process> process = findProcess(getppid());
  if (process && !process->name.starts_with("codex")) process = findProcess(process->parent);
  return process && process->name.starts_with("codex") ? process : std::nullopt;
}

bool isCodexReply(const Json& entry) {
  if (entry.value("type", Json()) != "response_item") return false;
  const Json type = entry.value("/payload/type"_json_pointer, Json());
  return entry.value("/payload/role"_json_pointer, Json()) == "assistant" || type == "reasoning" ||
         type == "function_call" || type == "custom_tool_call";
}

void beginCodexPrompt(const HookCall& call) {
  const std::string transcript = call.event.text("transcript_path");
  writeCodexThread(call.conversation,
                   {call.event.text("cwd"), codexHome(), transcript, transcriptEnd(transcript)});
  offerAtPrompt(call);
}

void endCodexTurn(const HookCall& call) {
  Database database(call.conversation.home(), Database::Access::Existing, kHookLockPatience);
  Ledger ledger(call, database);
  ledger.endTurn();
  // Stop can only speak as the user, so a new turn is better: its hook may quote a task's output.
  if (!ledger.sawPrompt() || !codexCanBeWoken(call)) {
    ledger.offerToContinue(contentOfBlock(call.conversation));
  }
}

/// Nothing will show whether the model got a notification, so printing it has to count.
void answerWithoutTranscript(const HookCall& call) {
  const std::string event = call.event.name();
  if (event == "UserPromptSubmit") addContext(call);
  if (event == "PostToolUse") deliver(call, NotificationBundle::Content::Waking);
  if (event == "Stop") continueTurn(call);
}

int answerCodex(HookCall& call) {
  const std::string event = call.event.name();
  const bool ofSubagent = !call.event.text("agent_id").empty();
  if (event == "SessionEnd") {
    endCodexConversation(call);
  } else if (ofSubagent) {
    // Its task can outlast the turn that began it.
    if (event == "PostToolUse" && !readCodexThread(call.conversation).transcript.empty()) {
      keepCodexBell(call);
    }
  } else if (event == "SessionStart") {
    if (call.event.text("source") == "clear") clearCodexPredecessor(call);
    if (call.event.text("source") == "compact") remindOfRunning(call);
  } else if (call.event.text("transcript_path").empty()) {
    answerWithoutTranscript(call);
  } else if (event == "UserPromptSubmit" || event == "PostToolUse" || event == "Stop") {
    if (event == "UserPromptSubmit") beginCodexPrompt(call);
    if (event == "PostToolUse") offerInMidTurn(call);
    if (event == "Stop") endCodexTurn(call);
    keepCodexBell(call);
  }
  return 0;
}

}  // namespace

// Codex allows about 2,500 tokens, and IDs and paths can take one for every two bytes.
const Host kCodex{.name = "codex",
                  .contextBytes = 5'000,
                  .promptKey = "turn_id",
                  .process = codexProcess,
                  .isModelReply = isCodexReply,
                  .answer = answerCodex,
                  .windows = codexWindows};

}  // namespace bg
