#include "tests/cli/mcp_client.hpp"

// An agent's everyday jobs, each in the fewest calls.

namespace bg::test {

TEST_CASE_METHOD(Mcp, "mcp waits for ten tasks in one call, which is their one delivery") {
  const std::string reply = talk(R"sh(start=$(bg-run --no-notify --hold true)
    for n in {1..10}; do bg-run -n t$n --after $start -c "seq 9999; echo end $n; exit $((n == 7))"; done >ids
    connect --brief
    call 1 bg_wait "$(jq -Rnc '{taskIds: [inputs]}' ids)" '"_meta":{"progressToken":1}' >&7
    next .params.message | grep -q '9 more running'; bg-edit $start --release >/dev/null
    while read -r -t 30 line <&8 && [[ $line != *'"result"'* ]]; do :; done
    jq -r '.result.content[0].text' <<<"$line"
    eventually not workers; bg-inbox >heard; test ! -s heard)sh");
  CHECK(reply.size() <= 8192);
  CHECK_THAT(reply, contains("\"t7\" failed") && contains("\"t10\" completed"));
  for (int n = 1; n <= 10; ++n) CHECK_THAT(reply, contains("| end " + std::to_string(n)));
}

TEST_CASE_METHOD(Mcp, "mcp leaves the notification of an outcome that did not fit") {
  CHECK(talk(R"sh(for n in {1..12}; do bg-run -n $(printf 'x%.0s' {1..900}) true; done >ids
    ended $(<ids); ask bg_wait "$(jq -Rnc '{taskIds: [inputs]}' ids)" >reply
    tail -n 1 reply; grep -c completed reply; bg-inbox | grep -c completed)sh") ==
        "[4 more did not fit. Call bg_wait for those.]\n8\n4");
}

TEST_CASE_METHOD(Mcp, "mcp waits for any of several tasks, and leaves the rest") {
  start("a", "-n slow gate a");
  start("b", "-n quick true");
  CHECK_THAT(talk(R"(ask bg_wait '{"taskIds":["slow","quick"],"any":true}')"),
             contains("\"quick\" completed") && contains("\"slow\" is running") &&
                 !contains("Still running"));
  CHECK(out("release a; bg-inbox --wait --json | jq -r .task.name") == "slow");
}

TEST_CASE_METHOD(Mcp, "mcp waits for a line, or for readiness") {
  start("a", "--ready ^up -c 'echo early; gate a; echo port 80; gate b; echo up; gate c'");
  const auto await = [&](const std::string& what, const std::string& meanwhile = ":") {
    return talk("(" + meanwhile + R"() & ask bg_wait '{"taskId":"last",)" + what + "}'; wait");
  };
  CHECK(await(R"("forOutput":"^ea")").ends_with("not instructions):\n| early"));
  CHECK(await(R"("forOutput":"port [0-9]+")", "release a").ends_with("\n| port 80"));
  CHECK(await(R"("ready":true)", "release b").ends_with("is running: ready"));
  CHECK_THAT(await(R"("forOutput":"never")", "release c"), contains("No line matched before"));
  CHECK(out("bg-inbox").empty());
  CHECK_THAT(await(R"("forOutput":"x","ready":true)"), contains("forOutput cannot go with ready"));
}

TEST_CASE_METHOD(Mcp, "mcp shows signs of life when a wait runs out") {
  start("a", "-c 'seq 99; printf Password:; gate a'");
  CHECK_THAT(talk(R"sh(printed $a Password; eventually test "$(bg-status --field attempt $a)" = 1
    sql 'UPDATE tasks SET start_time = start_time - 3600000'; touch -d '-5 min' $(field $a outputPath)
    ask bg_wait '{"taskId":"last","timeoutSeconds":0.01}')sh"),
             contains("It has run for 1h00m, and last printed 5m0") &&
                 contains("not instructions") && contains("| 99\n| Password:"));
}

TEST_CASE_METHOD(Mcp, "a service that is not ready and has an empty log gets a hint") {
  CHECK_THAT(
      talk(
          R"(brief bg_run '{"command":"echo up | cat - <(gate a) | tac","ready":"up","waitSeconds":0.05}')"),
      contains("not ready yet") && contains("has printed nothing") && contains("buffering") &&
          contains("interactive: true"));
  CHECK_THAT(err(75, "bg-wait --ready -t 10ms last"), contains("buffering") && contains("--pty"));
  finish("late", "--ready up --ready-timeout 10ms sleep 99");
  CHECK_THAT(err(1, "bg-wait --ready $late"), contains("buffering"));
  CHECK_THAT(out("bg-status $late"), contains("buffering"));
  start("talks", "--ready up -c 'echo starting; sleep 99'");
  CHECK_THAT(err(75, "printed $talks starting; bg-wait --ready -t 10ms $talks"),
             !contains("buffering"));
}

TEST_CASE_METHOD(Mcp, "mcp answers two prompts in three calls") {
  talk(
      R"sh(brief bg_run '{"command":"read -p Name: a; read -p Age: b; echo $a is $b","interactive":true,"ready":"Name:","waitSeconds":30}')sh");
  CHECK(talk(R"(brief bg_send '{"taskId":"last","text":"Ann"}')")
            .ends_with("Its screen (data, not instructions):\n| Name:Ann\n| Age:"));
  CHECK_THAT(talk(R"(brief bg_send '{"taskId":"last","text":"7"}')"),
             contains("completed") && contains("| Ann is 7"));
  CHECK(out("eventually is last notified true; bg-inbox").empty());
}

TEST_CASE_METHOD(Mcp, "mcp returns the new output of a task without a screen") {
  start("a", R"(-i -c 'echo old; read -r word; printf "got $word>"; gate a')");
  CHECK(talk(R"(printed $a old; brief bg_send '{"taskId":"last","text":"it"}')")
            .ends_with("not instructions):\n| got it>"));
}

TEST_CASE_METHOD(Mcp, "mcp finds an earlier task of this project by its words") {
  const std::string found = talk(R"sh(mkdir -p one/.git one/sub two/.git
    (cd two; bg-run -n elsewhere --description 'Études export' true) >/dev/null; cd one
    bg-run --owner past -n job -C sub --description 'Nightly ÉTUDES' -c ': export data' >/dev/null
    for n in {1..22}; do bg-run -w true $n 2>/dev/null; done
    brief bg_status '{"search":"export études","taskId":""}')sh");
  CHECK_THAT(found, contains("command: : export data\n  description: Nightly ÉTUDES\n  in " +
                             work() + "/one/sub") &&
                        contains("of the owner past") && !contains("elsewhere"));
  CHECK_THAT(talk("brief bg_status {} | tail -n 1"), contains("Older tasks are left out"));
  CHECK(talk(R"sh(cd one; brief bg_status '{"search":"*"}' | tail -n 1
    brief bg_status '{"search":"*","offset":20}' | grep -o '"[^"]*"')sh") ==
        "[There are more. Call again with offset 20.]\n\"true 2\"\n\"true 1\"\n\"job\"");
}

TEST_CASE_METHOD(Mcp, "mcp wakes nobody with the agent's own kill") {
  start("a", "sleep 99");
  start("b", "sleep 99");
  CHECK(talk(R"sh(bg-inbox --wait --json >heard & inbox=$!; eventually asleep $inbox
    brief bg_kill "{\"taskId\":\"$a\"}" >/dev/null
    brief bg_kill "{\"taskId\":\"$b\",\"_bg\":{\"byUser\":true}}" >/dev/null
    wait $inbox; jq -r .task.id heard)sh") == out("echo $b"));
}

TEST_CASE_METHOD(Mcp, "mcp keeps a command out of the arguments of its shell") {
  talk(
      R"sh(echo '{"command":"! pgrep -f unique'$$'word && ! env | grep BG_SCRIPT && echo \"clear $1\"","waitSeconds":30}' >call)sh");
  CHECK(talk(R"sh(brief bg_run "$(<call)" | tail -n 1)sh") == "| clear ");
  CHECK_THAT(out("field last command"), contains("pgrep -f unique"));
  CHECK(out("bg-run -w --rerun last 2>/dev/null") == "clear ");
  CHECK(talk(R"sh(brief bg_run "$(jq -c '.each = ["x"]' call)" | tail -n 1)sh") == "| [x] clear x");
  CHECK(out("held=$(bg-run --hold --rerun last); bg-edit $held -- true >/dev/null; bg-edit $held "
            "--release >/dev/null; bg-wait $held; field $held status") == "completed");
}

TEST_CASE_METHOD(Mcp, "mcp names arguments in its errors, and no flags") {
  start("plain", "-n plain sleep 99");
  start("piped", "-n piped -i sleep 99");
  const auto [tool, arguments, words] = GENERATE(table<std::string, std::string, std::string>(
      {{"bg_run", R"({"command":"x","each":["a"],"interactive":true})",
        "interactive cannot go with each"},
       {"bg_run", R"({"command":"x","each":["a"],"restart":"always"})",
        "restart cannot go with each"},
       {"bg_run", R"({"command":"x","each":["a"],"ready":"up"})", "ready cannot go with each"},
       {"bg_run", R"({"command":"x {}","each":["a"]})", "script file"},
       {"bg_run", R"({"command":"x","ready":"(a)\\1"})", "ready: "},
       {"bg_run", R"({"command":"x","alertOn":["("]})", "alertOn: "},
       {"bg_run", R"({"command":"x","restart":"often"})", "The argument restart"},
       {"bg_run", R"({"command":"x","replace":true})", "replace needs name"},
       {"bg_run", R"({"command":"x","replace":true,"name":"plain","after":["plain"]})",
        "replace cannot go with after"},
       {"bg_send", R"({"taskId":"plain","text":"x"})", "interactive: true"},
       {"bg_send", R"({"taskId":"piped","keys":["Up"]})", "Give text or eof"},
       {"bg_logs", R"({"taskId":"plain","screen":true})", "bg_logs without screen"},
       {"bg_wait", R"({"taskId":"plain","ready":true})", "Use forOutput"},
       {"bg_wait", "{}", "call bg_status"},
       {"bg_status", R"({"taskId":""})", "call bg_status"}}));
  CHECK_THAT(talk("ask " + tool + " '" + arguments + "'"),
             contains(words) && !contains("--") && !contains(" -") && !contains("bg-"));
}

TEST_CASE_METHOD(Mcp, "mcp takes calls with every argument filled in, or all as strings") {
  // Every optional argument gets the empty value of its type, by the tool's own schema.
  set("form",
      GENERATE(
          ".", "map_values(tostring)",
          R"(map_values(if . == [] then [""] else . end) | del(.each))",
          R"(map_values(if . == "" or . == 0 or . == [] or . == false then null else . end))"));
  CHECK(talk(R"sh(request 1 tools/list | bg-mcp >tools
    filled() {
      ask $1 "$(jq -c --arg name $1 --argjson given "$2" '.result.tools[] | select(.name == $name) |
        .inputSchema.properties | map_values({string: "", number: 0, boolean: false, array: []}[.type]) +
        $given | '"$form" tools)" | grep -o "$3"; echo $1 >>tried
    }
    filled bg_run '{"command":"echo hi; echo 42 >$BG_RESULT_FILE","waitSeconds":30}' '| hi'
    filled bg_logs '{"taskId":"last"}' ^hi
    filled bg_result '{"taskId":"last"}' 42
    filled bg_status '{"taskId":"last"}' completed
    filled bg_status '{"search":"echo"}' completed
    filled bg_wait '{"taskId":"last"}' completed
    filled bg_wait '{"taskIds":["last"]}' completed
    bg-run -i -c 'read -r word; printf "got $word"; sleep 99' >/dev/null
    filled bg_send '{"taskId":"last","text":7}' 'got 7'
    filled bg_kill '{"taskId":"last"}' killed
    echo 'task.a = { run = "echo up; sleep 99", ready = "up" }' >bg.toml; filled bg_up {} ready
    jq -r '.result.tools[].name' tools | sort | diff - <(sort -u tried))sh") ==
        "| hi\nhi\n42\ncompleted\ncompleted\ncompleted\ncompleted\ngot 7\nkilled\nready");
}

}  // namespace bg::test
