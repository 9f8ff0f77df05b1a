#include "tests/cli/mcp_client.hpp"

// The protocol on the wire. tests/agents drives the same server with the official clients.

namespace bg::test {

TEST_CASE_METHOD(Mcp, "mcp agrees on a version, and starting has no side effects") {
  CHECK(talk(R"sh({ request 0 initialize '{"protocolVersion":"2024-11-05"}'
      echo '{"jsonrpc":"2.0","method":"notifications/initialized"}'
      request '"x"' initialize '{"protocolVersion":"1999"}'; request 2 ping
    } | bg-mcp | jq -c '[.id, .result.protocolVersion // .result]')sh") ==
        "[0,\"2024-11-05\"]\n[\"x\",\"2025-11-25\"]\n[2,{}]");
  CHECK(talk("tool bg_status {} | jq -c .structuredContent; test ! -e $BG_HOME") ==
        R"({"tasks":[]})");
}

TEST_CASE_METHOD(Mcp, "mcp serves requests that name their version, with no handshake") {
  CHECK(talk(R"sh(meta() { echo "\"_meta\":{\"io.modelcontextprotocol/protocolVersion\":\"$1\",
      \"io.modelcontextprotocol/clientCapabilities\":{}}" | tr -d '\n'; }
    connect; now=$(meta 2026-07-28)
    request 1 server/discover "{$now}" >&7
    next '.result | .supportedVersions[0], ._meta["io.modelcontextprotocol/serverInfo"].name'
    request 2 tools/list "{$now}" >&7; next '.result | .ttlMs > 0, .cacheScope'
    call 3 bg_status {} "$now" >&7; next .result.resultType
    request 4 tools/list "{$(meta 2999-01-01)}" >&7
    next '.error | .code, .data.requested, .data.supported[0]')sh") ==
        "2026-07-28\nbg\ntrue\nprivate\ncomplete\n-32022\n2999-01-01\n2026-07-28");
}

TEST_CASE_METHOD(Mcp, "mcp answers bad messages with an error, and goes on") {
  const auto errorFor = [&](const std::string& lines) {
    return talk("{ " + lines + R"sh(; request 9 ping | tr -d '\n'; } | bg-mcp |
      jq -j '"\(.id) \(.error.code // "ok");"')sh");
  };
  CHECK(errorFor(R"(echo '{"id":'; printf '\r\n"\xff"\n')") == "null -32700;null -32700;9 ok;");
  CHECK(errorFor(R"(request 1 ping '{"cut":"\ud83d"}')") == "1 -32700;9 ok;");
  CHECK(errorFor(R"(echo '[]'; echo '{"id":1}')") == "null -32600;1 -32600;9 ok;");
  CHECK(errorFor("request {} ping; request 1 ping 5") == "null -32600;1 -32602;9 ok;");
  CHECK(errorFor("request 1 nothing; call 2 nothing {}") == "1 -32601;2 -32602;9 ok;");
  CHECK(errorFor(R"(echo '{"jsonrpc":"2.0","id":1,"result":{}}')") == "9 ok;");
  CHECK(errorFor("printf '[%.0s' {1..99999}; echo") == "null -32600;9 ok;");
  CHECK(errorFor(R"sh(big=$(printf '{"a":"%3000000s"}'); request 1 ping "$big"
    echo "{\"method\":\"ping\",\"params\":$big,\"jsonrpc\":\"2.0\",\"id\":2}"; echo "$big")sh") ==
        "1 -32600;2 -32600;null -32600;9 ok;");
}

TEST_CASE_METHOD(Mcp, "mcp keeps to each revision's rules for errors") {
  const auto errorAfter = [&](const std::string& revision, const std::string& line) {
    return talk(R"({ request 0 initialize '{"protocolVersion":")" + revision + "\"}'; " + line +
                R"sh(; } | bg-mcp | jq -c 'select(.error) | [has("id"), .error.code]')sh");
  };
  CHECK(errorAfter("2025-06-18", "echo '{'") == "[true,-32700]");
  CHECK(errorAfter("2025-11-25", "echo '{'") == "[false,-32700]");
  CHECK(errorAfter("2025-06-18", "echo \"[$(request 1 ping)]\"") == "[true,-32600]");
  CHECK(errorAfter("2025-03-26", "echo '[]'") == "[true,-32600]");
  CHECK(errorAfter("2025-11-25", R"(request 1 tools/list \
    '{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}}')") == "[true,-32602]");
}

TEST_CASE_METHOD(Mcp, "mcp answers a batch as one, and delivers nothing before that is written") {
  finish("a", "true");
  start("b", "gate b");
  CHECK(talk(R"sh(connect; request 0 initialize '{"protocolVersion":"2025-03-26"}' >&7; next .id
    echo '[{"jsonrpc":"2.0","method":"notifications/initialized"}]' >&7
    await() { call $1 bg_wait "{\"taskId\":\"$2\"}" "${3:-}"; }
    echo "[$(await 1 $a),$(await 2 $b '"_meta":{"progressToken":1}'),$(request 3 ping),7]" >&7
    next .method; field $a notified; release b
    while read -r -t 30 line <&8 && [[ $line != '['* ]]; do :; done
    jq -c 'map(.id) | sort' <<<"$line"; eventually is $a notified true)sh") ==
        "0\nnotifications/progress\nfalse\n[null,1,2,3]");
}

TEST_CASE_METHOD(Mcp, "mcp refuses bad values as tool errors, and starts nothing") {
  CHECK(refusal("bg_run", "{}") == "The argument command is required");
  CHECK(refusal("bg_run", R"({"command":" "})") == "Background command is empty");
  CHECK(refusal("bg_run", R"({"command":"x","persist":1})") ==
        "The argument persist must be a boolean");
  CHECK_THAT(refusal("bg_run", R"({"command":"x","timeout":1})"), contains("Unknown argument"));
  CHECK_THAT(refusal("bg_run", R"({"command":"x","timeoutSeconds":-1})"),
             contains("The argument timeoutSeconds"));
  CHECK_THAT(refusal("bg_run", R"({"command":"x","cwd":"/tmp\u0000arg=y"})"), contains("NUL"));
  CHECK_THAT(refusal("bg_run", R"({"command":"x\u0000"})"), contains("NUL"));
  CHECK(refusal("bg_logs", "[]") == "The arguments must be an object");
  CHECK(out("bg-status --json") == R"({"tasks":[]})");
}

TEST_CASE_METHOD(Mcp, "mcp starts a task that outlives it, and whose notification stays pending") {
  set("CODEX_THREAD_ID", "thread");
  set("BG_ON_COMPLETE", "touch swallowed");
  talk(
      R"sh(tool bg_run '{"command":"[[ 1 ]] && gate a","name":"n","description":"d","isAgent":true,"timeoutSeconds":99.5,"persist":true,"triggerOnCompletion":null}')sh");
  CHECK(out("field last status owner name description isAgent timeoutSeconds persist cwd") ==
        "running thread n d true 99.5 true " + work());
  CHECK(out("release a; bg-inbox --wait --json | jq -r .task.status; ls") == "completed");
}

TEST_CASE_METHOD(Mcp, "mcp promises a wake only while the conversation's hook can give one") {
  set("CLAUDE_CODE_SESSION_ID", "talk");
  const auto receipt = [&](const std::string& more) {
    return talk(R"(tool bg_run '{"command":"true")" + more +
                "}' | jq -r .structuredContent.message");
  };
  const auto startHost = [&](const std::string& conversation) {
    set("host", out(R"sh(rm -f fired; bg-wait --all
      (bg-hook --plugin --host claude --rewake <<<'{"hook_event_name":"SessionStart","session_id":")sh" +
                    conversation + R"sh("}'; touch fired; exec sleep 999) >/dev/null 2>&1 &
      eventually test -e fired; echo $!)sh"));
  };
  startHost("other");
  CHECK_THAT(receipt(""), contains("Nothing will wake you"));
  startHost("talk");
  CHECK_THAT(receipt(""), contains("A notification will wake you"));
  CHECK_THAT(receipt(R"(,"triggerOnCompletion":false)"), contains("Nothing will wake you"));
  CHECK_THAT(receipt(R"(,"notifyOnCompletion":false)"), contains("no notification"));
  SECTION("until the conversation ends") {
    out(R"(bg-hook --plugin --host codex <<<'{"session_id":"talk","hook_event_name":"SessionEnd"}')");
  }
  SECTION("until its host crashes") {
    out("kill -KILL $host; eventually not alive $host");
  }
  CHECK_THAT(receipt(""), contains("Nothing will wake you"));
}

TEST_CASE_METHOD(Mcp, "mcp gives a result above 48 KiB as a file, which is cleaned with its task") {
  finish("a", R"(-c 'head -c 49152 /dev/zero >$BG_RESULT_FILE')");
  const std::string fetch = R"(tool bg_result '{"taskId":"last"}' | jq .structuredContent >got; )";
  CHECK(talk(fetch + "jq -c '[(.result | length), .path, .firstRetrieval]' got") ==
        "[49152,null,true]");
  finish("b", R"(-c 'seq 20000 >$BG_RESULT_FILE')");
  CHECK(talk(fetch + "jq .result got; seq 20000 | cmp - $(jq -r .path got); "
                     "stat -c %a $(jq -r .path got)") == "null\n600");
  CHECK(out("test -e $BG_HOME/output/$(basename $(jq -r .path got)); bg-clean $a $b >&2; ls "
            "$BG_HOME/output")
            .empty());
}

TEST_CASE_METHOD(Mcp, "mcp keeps answering during a wait, and a cancelled wait delivers nothing") {
  start("a", "gate a");
  CHECK(talk(R"sh(connect
    call 0 bg_wait '{"taskId":"last"}' '"_meta":{"progressToken":0}' >&7; next .params.progressToken
    request 1 ping >&7; next .id
    echo '{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":0}}' >&7
    eventually not workers; release a; ended $a
    exec 7>&-; cat <&8; field $a notified)sh") == "0\n1\nfalse");
}

TEST_CASE_METHOD(Mcp, "mcp leaves no process when its host goes away during a wait") {
  start("a", "gate a");
  set("leave", GENERATE("exec 7>&-", "exec 8<&-", "kill -KILL $server"));
  CHECK(talk(R"sh(connect
    call 1 bg_wait '{"taskId":"last"}' '"_meta":{"progressToken":1}' >&7; next .method
    worker=$(workers); eval "$leave"; eventually not alive $server; eventually not alive $worker
    release a; bg-inbox --wait --json | jq -r .task.status)sh") ==
        "notifications/progress\ncompleted");
}

TEST_CASE_METHOD(Mcp, "mcp answers for a call whose process dies") {
  start("a", "gate a");
  CHECK(talk(R"sh(connect; call 1 bg_wait '{"taskId":"last"}' >&7
    eventually workers; kill -KILL $(workers); next .error.code
    request 2 ping >&7; next .id)sh") == "-32603\n2");
}

TEST_CASE_METHOD(Mcp, "mcp counts nothing as handed over that it could not write") {
  finish("a", "-c 'echo 42 >$BG_RESULT_FILE'");
  CHECK(talk(R"sh(call 1 bg_result '{"taskId":"last"}' | exits 1 bg-mcp 2>&1 >/dev/full | wc -l
    first() { bg-result --json $a | jq -e .firstRetrieval; }; eventually first
    mkfifo in; bg-mcp <in >/dev/full & exec 7>in
    call 1 bg_wait '{"taskId":"last"}' >&7; exits 1 wait $!; field $a notified)sh") == "1\nfalse");
}

TEST_CASE_METHOD(Mcp, "mcp keeps large replies whole when many calls run at once") {
  finish("a", "head -c 99999 /dev/zero");
  CHECK(talk(R"sh(for n in {1..20}; do call $n bg_logs '{"taskId":"last","maxBytes":1e30}'; done |
    bg-mcp | jq -sc '[(map(.id) | add), (map(.result.structuredContent.text | length) | unique)]')sh") ==
        "[210,[51200]]");
}

}  // namespace bg::test
