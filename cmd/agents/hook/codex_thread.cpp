#include "cmd/agents/hook/codex_thread.hpp"

#include <unistd.h>

#include "runtime/process/brief_run.hpp"
#include "store/base/error.hpp"
#include "store/base/fields.hpp"

namespace bg {
namespace {

/// The newest, by the time in its name. Empty if the user has turned snapshots off.
std::string shellSnapshotOf(const CodexThread& thread, const std::string& session) {
  const std::string folder = thread.codexHome + "/shell_snapshots/";
  std::string newest;
  for (const std::string& name : listDirectory(folder)) {
    if (name.starts_with(session + '.') && name.ends_with(".sh")) newest = std::max(newest, name);
  }
  return newest.empty() ? "" : folder + newest;
}

/// As `env -0` prints them.
std::string variablesAfter(const std::string& snapshot) {
  constexpr Millis kPatience = 5s;
  const std::string shell = environmentValue("SHELL");
  const Fd listing = memoryFile("");
  ChildPlan plan;
  plan.argv = {shell.ends_with("/zsh") ? shell : "bash", "-c",
               ". \"$1\" >/dev/null 2>&1; exec /usr/bin/env -0 >&2", "bg-mcp", snapshot};
  plan.errors = listing.get();
  if (!BriefRun(plan, kPatience).succeeded() || lseek(listing.get(), 0, SEEK_SET) != 0) return {};
  return readAll(listing.get(), "the variables of Codex's shell");
}

}  // namespace

std::string codexHome() {
  const std::string given = environmentValue("CODEX_HOME");
  return given.empty() ? environmentValue("HOME") + "/.codex" : given;
}

void writeCodexThread(const Conversation& conversation, const CodexThread& thread) {
  replaceConversationFile(conversation.home(), conversation.threadPath(), encodeFields(thread));
}

CodexThread readCodexThread(const Conversation& conversation) {
  auto thread = decodeFields<CodexThread>(tryReadFile(conversation.threadPath()).value_or(""));
  if (thread.codexHome.empty()) thread.codexHome = codexHome();
  return thread;
}

std::map<std::string, std::string> codexShellVariables(const CodexThread& thread,
                                                       const std::string& session) {
  const std::string snapshot = shellSnapshotOf(thread, session);
  const std::string listing = snapshot.empty() ? "" : variablesAfter(snapshot);
  std::map<std::string, std::string> variables;
  for (const std::string_view entry : split(listing, '\0')) {
    const size_t equals = entry.find('=');
    variables.emplace(entry.substr(0, equals), entry.substr(equals + 1));
  }
  for (const char* ofThatRun : {"PWD", "OLDPWD", "SHLVL", "_"}) variables.erase(ofThatRun);
  variables["CODEX_THREAD_ID"] = variables["CODEX_SESSION_ID"] = session;
  return variables;
}

}  // namespace bg
