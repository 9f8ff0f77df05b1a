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

TEST_CASE_METHOD(InClaude, "hook for Claude Code does not ring for what its prompt is to carry") {
  finish("a", "true");
  CHECK(out("./on UserPromptSubmit 1 --rewake 2>&1; ./on UserPromptSubmit 1 | grep -c $a") == "1");
  finish("b", "true");
  CHECK_THAT(err(2, "./on UserPromptSubmit 1 --rewake"), contains("has ended"));
}

TEST_CASE_METHOD(InClaude, "hook finds its mark however the transcript spells it") {
  finish("a", "true");
  out(R"sh(./on UserPromptSubmit 1 | sed 's/</\\u003c/g' | ./keep
    echo '{ "message": {"model": "m"}, "type": "assistant" }' | ./keep)sh");
  CHECK(out("./on UserPromptSubmit 2; field $a notified") == "true");
}

TEST_CASE_METHOD(InClaude, "hook gives up on a transcript that never shows its mark, and says so") {
  finish("a", "true");
  CHECK(out(R"sh(for n in 1 2 3 4 5; do
      ./on UserPromptSubmit $n; echo $reply >>transcript; ./on Stop $n; ./on Stop $n --rewake
    done | wc -l; field $a notified; grep -c "$a.*not repeated" $BG_HOME/bg.log)sh") ==
        "3\nfalse\n1");
  CHECK_THAT(out("field $a deliveryError"), contains("in 3 turns"));
}

TEST_CASE_METHOD(InClaude, "hook does not give up on prompts that were never answered") {
  finish("a", "true");
  CHECK(out("for n in 1 2 3 4 5; do ./on UserPromptSubmit $n; done | wc -l") == "5");
}

TEST_CASE_METHOD(InClaude, "hook hands over only within a window, or what persists in a project") {
  out(R"sh(mkdir -p other/.git .git; cat >as <<'END'
#!/bin/sh
printf '{"session_id":"%s","hook_event_name":"%s","cwd":"%s","reason":"%s"}' $2 $3 "$PWD/$4" "$5" |
  CLAUDE_PID=$1 bg-hook --plugin --host claude
END
    chmod +x as)sh");
  start("one", "--owner user gate one");
  start("two", "--owner user --persist gate two");
  out("field $one pid >window1; field $two pid >window2");
  start("a", "gate a");
  start("kept", "--persist gate kept");
  finish("pending", "true");
  const std::string owners = "; echo $(for id in $a $kept $pending $two; do field $id owner; done)";
  out("./as $(<window1) talk SessionStart");
  CHECK(out("./as $(<window2) beside UserPromptSubmit" + owners) == "talk talk talk user");
  out("./as $(<window1) talk SessionEnd . clear");
  CHECK(out("./as $(<window2) beside UserPromptSubmit" + owners) == "talk talk talk user");
  CHECK(out("./as $(<window1) next SessionStart" + owners) == "next next next user");
  out("./as $(<window1) next SessionEnd . logout; ended $a");
  CHECK(out("./as $(<window2) far UserPromptSubmit other" + owners) == "next next next user");
  CHECK_THAT(out("./as $(<window2) beside UserPromptSubmit" + owners),
             contains("now yours") && contains("next beside next user"));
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
