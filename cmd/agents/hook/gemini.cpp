#include <nlohmann/json.hpp>

#include "cmd/agents/hook/ledger.hpp"
#include "cmd/cli/console.hpp"
#include "store/tables/task_queries.hpp"

// Nothing wakes an idle Gemini CLI, so its notifications come during a turn or with the next one.
// A hook could continue a turn, but only in the user's name, and shown as a request that failed.

namespace bg {
namespace {

bool isGeminiReply(const Json& entry) {
  // What the host writes in the model's place has cost no tokens.
  return entry.value("type", Json()) == "gemini" && entry.value("tokens", Json()).is_object();
}

/// Beside another Gemini CLI in the project, the ID in the events changes from turn to turn. The
/// one at the head of the transcript does not.
void identifyGeminiConversation(HookEvent& event) {
  constexpr size_t kLongestHead = 4096;
  const std::string path = event.text("transcript_path");
  const Fd transcript = tryOpen(path, O_RDONLY);
  if (!transcript) return;
  const std::string start = readAll(transcript.get(), path, kLongestHead);
  const Json head = Json::parse(start.substr(0, start.find('\n')), nullptr, false);
  if (head.is_object() && head.value("sessionId", Json()).is_string()) {
    event.setConversationId(head["sessionId"].get<std::string>());
  }
}

/// It decides nothing about permission.
void addGeminiCallContext(const HookCall& call) {
  const Json& event = call.event.json();
  Json input = event.value("tool_input", Json());
  if (event.value("/mcp_context/server_name"_json_pointer, Json()) != "bg" || !input.is_object())
    return;
  input["_bg"] = {
      {"owner", call.conversation.owner()}, {"cwd", call.event.text("cwd")}, {"wakes", false}};
  printLine(
      jsonText({{"hookSpecificOutput", {{"hookEventName", "BeforeTool"}, {"tool_input", input}}}}));
}

void endGeminiTurn(const HookCall& call) {
  Database database(call.conversation.home(), Database::Access::Existing, kHookLockPatience);
  Ledger ledger(call, database);
  // The event also follows a request that failed.
  if (call.event.text("prompt_response") != "[no response text]") ledger.endTurn();
  // A subagent's tool calls look like the conversation's own, so one may have had an offer.
  ledger.settle();
}

/// The event also comes before every request, whether anything is then compressed or not.
void noteGeminiCompression(const HookCall& call) {
  if (call.event.text("trigger") != "manual") return;
  Database database(call.conversation.home(), Database::Access::Existing, kHookLockPatience);
  call.conversation.note(kRunningRemark.name, runningTaskIds(database, call.conversation.owner()));
}

int answerGemini(HookCall& call) {
  const std::string event = call.event.name();
  if (event == "BeforeAgent") offerAtPrompt(call);
  if (event == "BeforeTool") addGeminiCallContext(call);
  if (event == "AfterTool") offerInMidTurn(call);
  if (event == "AfterAgent") endGeminiTurn(call);
  if (event == "PreCompress") noteGeminiCompression(call);
  if (event == "SessionEnd") {
    endConversation(call, call.event.text("reason") == "clear" ? Ending::Cleared : Ending::Left);
  }
  return 0;
}

}  // namespace

const Host kGemini{.name = "gemini",
                   .contextBytes = 10'000,
                   .promptKey = "",
                   .process = parentProcess,
                   .isModelReply = isGeminiReply,
                   .answer = answerGemini,
                   .identify = identifyGeminiConversation,
                   .redrawsAtExit = true};

}  // namespace bg
