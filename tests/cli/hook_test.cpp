#include "tests/support/sandbox.hpp"

namespace bg::test {
namespace {

/// A conversation "talk", with a file for each of its events.
struct Hooked : Sandbox {
  Hooked() {
    set("CLAUDE_CODE_SESSION_ID", "talk");
    out(R"sh(for event in SessionStart UserPromptSubmit Stop SessionEnd PreToolUse; do
      printf '{"session_id":"talk","cwd":"/","more":{"a":[1]},"hook_event_name":"%s"}' $event >$event
    done)sh");
  }

  /// Starts a waiter as $waiter. Its stderr goes to `woken`, and then its exit code to `code`.
  void startWaiter() {
    set("waiter", out(R"sh(rm -f code pid
      (bg-hook --plugin --host claude --rewake <Stop 2>woken & echo $! >pid; code=0; wait $! || code=$?; echo $code >code) &
      eventually test -s pid; eventually asleep $(<pid); cat pid)sh"));
  }

  std::string waiterCode() { return out("eventually test -s code; cat code"); }
};

}  // namespace

TEST_CASE_METHOD(Hooked, "hook adds the conversation's notifications as context, once") {
  const std::string event = "UserPromptSubmit";
  CHECK(out("bg-hook --plugin --host codex <" + event + "; test ! -e $BG_HOME").empty());
  finish("a", "-n '<a>' true");
  finish("b", "--no-trigger false");
  finish("other", "--owner other true");
  const std::string expected = out("bg-inbox --peek --xml");
  CHECK(out("bg-hook --plugin --host codex <PreToolUse").empty());
  CHECK(out("CLAUDE_CODE_SESSION_ID=other bg-hook --plugin --host codex <" + event +
            " | jq -r '.hookSpecificOutput | .hookEventName, .additionalContext'") ==
        event + '\n' + expected);
  CHECK(out("for id in $a $b $other; do field $id notified; done") == "true\ntrue\nfalse");
  CHECK(out("bg-hook --plugin --host codex <" + event).empty());
}

TEST_CASE_METHOD(Hooked, "hook continues a turn only for notifications that wake") {
  finish("quiet", "--no-trigger true");
  CHECK(out("bg-hook --plugin --host codex <Stop").empty());
  const std::string id = finish("a", "false");
  CHECK(out("bg-hook --plugin --host codex <Stop | jq -r '.decision, .reason' | grep -E "
            "'block|task-id'") == "block\n  <task-id>" + id + "</task-id>");
  CHECK(out("bg-hook --plugin --host codex <Stop; field $a notified; field $quiet notified") ==
        "true\nfalse");
}

TEST_CASE_METHOD(Hooked, "hook keeps an alert's text off the route that speaks as the user") {
  const std::string id = start("a", "--no-trigger -n secret -c 'bg-report --alert secret; gate a'");
  out("eventually eval 'bg-inbox --peek | grep -q secret'; sed s/Stop/PostToolUse/ Stop >Tool");
  CHECK_THAT(out("bg-hook --plugin --host codex <Stop | jq -r .reason"),
             contains(id + " has an alert") && !contains("secret"));
  CHECK(out("bg-hook --plugin --host codex <Stop").empty());
  CHECK_THAT(
      out("bg-hook --plugin --host codex <Tool | jq -r .hookSpecificOutput.additionalContext"),
      contains("<alert-id>" + id + ".1<") && contains("| secret"));
  CHECK(out("bg-inbox").empty());
}

TEST_CASE_METHOD(Hooked, "hook cuts an alert that is too long for the host, and delivers it") {
  out(R"sh(ended $(bg-run --no-notify -c 'for n in 1 2; do bg-report --alert "é$(printf "\nx%.0s" $(seq 700))$n"; done'))sh");
  const std::string text =
      out("bg-hook --plugin --host codex <UserPromptSubmit | jq -j "
          ".hookSpecificOutput.additionalContext");
  CHECK(text.size() <= 5000);
  CHECK_THAT(text, contains("| é\n| x") && Catch::Matchers::EndsWith("[...]"));
}

TEST_CASE_METHOD(Hooked, "hook wakes for an alert of a task whose end would not") {
  const std::string id = start("a", "--no-notify -c 'gate a; bg-report --alert news; gate b'");
  startWaiter();
  out("release a");
  CHECK(waiterCode() == "2");
  CHECK(out("cat woken") == "Background task " + id + " has an alert.");
}

TEST_CASE_METHOD(Hooked, "hook does not continue a turn more often than hosts allow") {
  CHECK(
      out(R"sh(for round in {1..9}; do ended $(bg-run true); bg-hook --plugin --host codex <Stop; done | wc -l
    field last notified; bg-hook --plugin --host codex <UserPromptSubmit | wc -l)sh") ==
      "8\nfalse\n1");
  finish("a", "true");
  CHECK(out("bg-hook --plugin --host codex <Stop | jq -r .decision") == "block");
}

TEST_CASE_METHOD(Hooked, "hook leaves pending what does not fit the host's limit") {
  const auto [host, limit] =
      GENERATE(table<std::string, size_t>({{"claude", 10'000}, {"codex", 5'000}}));
  set("host", host);
  // In one turn, so that Claude Code's hooks offer nothing twice.
  out("sed -i 's/{/{\"prompt_id\":\"1\",/' UserPromptSubmit Stop");
  // The first would be too long for either host even alone.
  out(R"sh(ended $(bg-run -n "$(printf '&%.0s' {1..1024})" true)
    ended $(for n in {1..11}; do bg-run -n "$(printf 'x%.0s' {1..500})" true; done))sh");
  const std::string take =
      "bg-hook --plugin --host $host <UserPromptSubmit | jq -j "
      ".hookSpecificOutput.additionalContext | tee "
      "-a "
      "all";
  const size_t size = out(take).size();
  CHECK(size <= limit);
  CHECK(size > limit - 2000);
  CHECK(out("sql 'SELECT sum(notified) FROM tasks'") ==
        (host == "claude" ? "0" : out("grep -c '<task-id>' all")));
  CHECK(out("for n in {1..4}; do " + take + "; done >/dev/null; grep -c '<task-id>' all") == "12");
}

TEST_CASE_METHOD(Hooked, "hook marks nothing that it could not write") {
  finish("a", "true");
  CHECK_THAT(err(1, "bg-hook --plugin --host codex <UserPromptSubmit >/dev/full"),
             contains("No space left"));
  CHECK(code("bg-hook --plugin --host claude --rewake <Stop 2>/dev/full") == 1);
  CHECK(out("field $a notified") == "false");
}

TEST_CASE_METHOD(Hooked, "hook shuts the conversation's tasks down without waiting for them") {
  start("a", R"(--grace 1h -c 'trap "" TERM; echo ready; gate a')");
  start("kept", "--persist gate kept");
  start("other", "--owner other gate other");
  CHECK(out("printed $a ready; bg-hook --plugin --host codex <SessionEnd; field $a phase") ==
        "stopping");
  CHECK(out("release a; ended $a; field $a reason notified; bg-inbox") == "shutdown false");
  CHECK(out("field $kept phase; field $other phase") == "active\nactive");
  CHECK_THAT(out("release kept; ended $kept; bg-hook --plugin --host codex <UserPromptSubmit"),
             contains("gate kept"));
}

TEST_CASE_METHOD(Hooked, "hook shuts down while the store is locked") {
  start("a", "gate a");
  CHECK(out("hold 'BEGIN IMMEDIATE'; bg-hook --plugin --host codex <SessionEnd; release sqlite; "
            "ended $a; "
            "field $a reason") == "shutdown");
}

TEST_CASE_METHOD(Hooked, "hook delivers to a named owner, and spares its tasks") {
  set("BG_OWNER", "me");
  finish("a", "true");
  start("b", "gate b");
  CHECK(out("bg-hook --plugin --host codex <Stop | jq -r .decision; bg-hook --plugin --host codex "
            "<SessionEnd; field $b phase") == "block\nactive");
}

TEST_CASE_METHOD(Hooked, "hook keeps waiting when another conversation of the owner ends") {
  set("BG_OWNER", "me");
  start("a", "gate a");
  startWaiter();
  out("sed s/talk/another/ SessionEnd | bg-hook --plugin --host codex; release a");
  CHECK(waiterCode() == "2");
}

TEST_CASE_METHOD(Hooked, "hook gives up on a locked store long before its host would") {
  finish("a", "true");
  CHECK(out("hold 'BEGIN IMMEDIATE'; exits 1 timeout 20 bg-hook --plugin --host codex "
            "<UserPromptSubmit >/dev/null; "
            "release sqlite; field $a notified") == "false");
}

TEST_CASE_METHOD(Hooked, "hook wakes an idle agent, through one waiter that does not poll") {
  const std::string id = start("a", "gate a 3");
  finish("quiet", "--no-trigger true");
  startWaiter();
  CHECK(out("bg-hook --plugin --host claude --rewake <Stop 2>&1").empty());
  out("quiet() { before=$(switches $waiter); sleep 1.2; (($(switches $waiter) == before)); };"
      "eventually quiet");
  CHECK(out("bg-inbox | wc -l; release a") == "1");
  CHECK(waiterCode() == "2");
  CHECK(out("cat woken; field $a notified") == "Background task " + id + " has ended.\nfalse");
  CHECK_THAT(out("bg-hook --plugin --host claude <UserPromptSubmit"),
             contains("<task-id>" + id) && contains("<exit-code>3<"));
  CHECK(out("bg-hook --plugin --host claude <Stop; field $a notified") == "true");
}

TEST_CASE_METHOD(Hooked, "hook keeps its state out of locks/, for an owner of any name") {
  for (const std::string& owner : {std::string("../a b/é%"), std::string(400, 'x')}) {
    set("BG_OWNER", owner);
    start("a", "gate a$RANDOM");
    startWaiter();
    CHECK(out("find $BG_HOME/locks -type f ! -name claims -printf %f") == "writer");
    CHECK_FALSE(out("find $BG_HOME/conversations -type f").empty());
    out("lose $a");
    CHECK(waiterCode() == "2");
    out("bg-hook --plugin --host claude <UserPromptSubmit; bg-hook --plugin --host claude <Stop");
  }
}

TEST_CASE_METHOD(Hooked, "hook wakes for a task that is lost") {
  start("a", "gate a");
  startWaiter();
  out("lose $a");
  CHECK(waiterCode() == "2");
  CHECK_THAT(out("bg-hook --plugin --host claude <UserPromptSubmit"), contains("<status>failed<"));
}

TEST_CASE_METHOD(Hooked, "hook waits only while a wake can come") {
  finish("quiet", "--no-trigger true");
  CHECK(code("bg-hook --plugin --host claude --rewake <Stop") == 0);
  start("a", "--persist gate a");
  SECTION("the conversation ends") {
    startWaiter();
    out("bg-hook --plugin --host codex <SessionEnd");
    CHECK(waiterCode() == "0");
  }
  SECTION("the host dies") {
    out("bg-hook --plugin --host claude --rewake <Stop & echo $! >pid; eventually asleep $!");
    out("eventually not alive $(<pid)");
  }
  CHECK(out("release a; ended $a; field $a notified") == "false");
}

TEST_CASE_METHOD(Hooked, "hook never exits 2 for an error") {
  CHECK_THAT(err(1, "bg-hook --nonsense <Stop"), contains("Unknown option"));
  CHECK_THAT(err(1, "bg-hook --plugin --host vim"), contains("claude, codex"));
  for (const std::string input : {"", "{", "[]", "7", R"({"hook_event_name":1})"}) {
    CHECK_THAT(err(1, "bg-hook --plugin --host claude --rewake <<<'" + input + "'"),
               contains("Cannot read the event"));
  }
  CHECK_THAT(err(1, R"(bg-hook --plugin --host codex <<<'{"hook_event_name":"SessionEnd"}')"),
             contains("session_id"));
  CHECK_THAT(err(1,
                 "mkdir $BG_HOME; seq 999 >$BG_HOME/tasks.db; bg-hook --plugin --host codex "
                 "<UserPromptSubmit"),
             contains("tasks.db"));
}

TEST_CASE_METHOD(Hooked, "hook in a host's own settings says what to run, and does nothing else") {
  finish("a", "true");
  start("b", "gate b");
  out(R"sh(for event in SessionStart UserPromptSubmit Stop SessionEnd; do
    jq -r ".hooks.$event[].hooks[].command" $SOURCE/tests/fixtures/claude-settings-v1.json |
      sed s,/usr/bin/,, | while read -r hook; do sh -c "$hook" <$event || exit; done
  done >said 2>&1)sh");
  CHECK(out("jq -c keys said") == R"(["systemMessage"])");
  CHECK_THAT(out("cat said"), contains("Run bg-setup claude,"));
  CHECK(out("field $a notified; field $b phase") == "false\nactive");
}

TEST_CASE_METHOD(Hooked, "hook does not wake for a notification that an inbox holds") {
  finish("a", "true");
  set("holder", out("bg-inbox --follow --hold >held 2>&1 & eventually test -s held; echo $!"));
  startWaiter();
  CHECK(out("test ! -e code; kill $holder").empty());
  CHECK(waiterCode() == "2");
}

}  // namespace bg::test
