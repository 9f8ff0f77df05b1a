#pragma once

#include <map>
#include <string>

#include "cmd/agents/hook/conversation.hpp"

namespace bg {

/// What Codex tells only the hook of a prompt, kept for bg-mcp and for the other hooks.
struct CodexThread {
  std::string directory;
  std::string codexHome;
  std::string transcript;
  int64_t promptStart = 0;  ///< The transcript's length at that prompt.

  static void fields(auto& self, auto& field) {
    field("directory", self.directory);
    field("home", self.codexHome);
    field("transcript", self.transcript);
    field("start", self.promptStart);
  }
};

std::string codexHome();

void writeCodexThread(const Conversation& conversation, const CodexThread& thread);

/// Empty, but for Codex's home, if no hook has run.
CodexThread readCodexThread(const Conversation& conversation);

/// The variables of Codex's shell, of which it gives a server only a few. They come from the
/// snapshot that the shell itself starts from, which lacks those that the user has excluded.
std::map<std::string, std::string> codexShellVariables(const CodexThread& thread,
                                                       const std::string& session);

}  // namespace bg
