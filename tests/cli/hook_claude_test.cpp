#include "tests/support/sandbox.hpp"

// What is hard to bring about in the real host, which tests/hosts runs.

namespace bg::test {
namespace {

/// `./on EVENT PROMPT_ID [OPTION...]` runs the hook. `./keep` adds its input to the transcript.
struct InClaude : Sandbox {
  InClaude() {
    set("CLAUDE_CODE_SESSION_ID", "talk");
    out(R"sh(cat >on <<'END'
#!/bin/sh
printf '{"session_id":"talk","transcript_path":"transcript","hook_event_name":"%s","prompt_id":"%s"}' \
  $1 $2 | { shift 2; bg-hook --plugin --host claude "$@"; }
END
      printf '#!/bin/sh\ntee -a transcript' >keep; chmod +x on keep)sh");
    set("reply", R"({"type":"assistant","message":{"model":"m"}})");
  }
};

}  // namespace

TEST_CASE_METHOD(InClaude, "hook for Claude Code offers again until the model has replied") {
  finish("a", "true");
  CHECK(out("./on SessionStart 0; field $a notified") == "false");
  CHECK(out("./on UserPromptSubmit 1 | ./keep | wc -l; ./on UserPromptSubmit 1 | wc -l") == "1\n0");
  out(R"sh(echo '{"type":"assistant","message":{"model":"<synthetic>"}}' | ./keep)sh");
  CHECK(out("./on UserPromptSubmit 2 | ./keep | wc -l; field $a notified") == "1\nfalse");
  out("echo $reply | ./keep");
  const std::string evidence = GENERATE("./on Stop 2", "./on UserPromptSubmit 3",
                                        "./on SessionEnd 2", "CLAUDE_PID=$$ ./on Stop 9");
  CHECK(out(evidence + "; field $a notified") == "true");
}

TEST_CASE_METHOD(InClaude, "hook for Claude Code neither marks nor rings for what was dropped") {
  finish("a", "true");
  out("./on UserPromptSubmit 1; echo $reply | ./keep");
  CHECK(out("./on Stop 1; ./on Stop 1 --rewake; field $a notified") == "false");
  CHECK(out("./on UserPromptSubmit 2 | wc -l") == "1");
}

TEST_CASE_METHOD(InClaude, "hook for Claude Code leaves a notification to the ring under way") {
  out("./on UserPromptSubmit 1");
  finish("a", "true");
  CHECK(out("exits 2 ./on Stop 1 --rewake; ./on Stop 1 --rewake; ./on Stop 1").empty());
  const std::string next = GENERATE("UserPromptSubmit", "Stop");
  CHECK(out("./on " + next + " 2 | grep -c $a") == "1");
}

TEST_CASE_METHOD(InClaude, "hook for Claude Code does not wait in print mode") {
  start("a", "gate a");
  finish("b", "true");
  CHECK(out("CLAUDE_CODE_SESSION_ATTENDED=0 ./on Stop 1 --rewake 2>&1; field $b notified") ==
        "false");
}

TEST_CASE_METHOD(InClaude, "hook names the tasks that were stopped, once") {
  const std::string id = start("a", "-n '<dev>' gate a");
  out("./on SessionEnd 0; ./on SessionEnd 0; ended $a");
  CHECK(out("./on UserPromptSubmit 1 | jq -r .hookSpecificOutput.additionalContext") ==
        "These background tasks were stopped when this conversation was left: " + id +
            " \"&lt;dev&gt;\".");
  CHECK(out("./on Stop 1; ./on UserPromptSubmit 2; ./on SessionEnd 2; ls $BG_HOME/conversations")
            .empty());
}

}  // namespace bg::test
