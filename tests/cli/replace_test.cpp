#include "tests/cli/mcp_client.hpp"

// bg-run --replace, and the same for agents.

namespace bg::test {

TEST_CASE_METHOD(Sandbox, "replace stops only my tasks of that name in this project") {
  CHECK(out(R"sh(mkdir -p one/.git one/sub two/.git; cd one
    a=$(bg-run -n api sleep 99); twin=$(bg-run -n api --hold true)
    spared=($(bg-run -n API sleep 99) $(bg-run -n api --owner you sleep 99)
            $(cd ../two; bg-run -n api sleep 99))
    b=$(cd sub; bg-run -n api --replace -c "bg-status --field status $a $twin; sleep 99")
    eventually test "$(field $a status)" = killed; printed $b killed; bg-logs $b | uniq
    bg-status --field status $b "${spared[@]}" | uniq; bg-inbox)sh") == "killed\nrunning");
}

TEST_CASE_METHOD(Sandbox, "replace wakes nobody, and a rerun does not inherit it") {
  start("a", "-n api sleep 99");
  CHECK(out(R"sh(bg-inbox --wait --json >heard & inbox=$!; eventually asleep $inbox
    b=$(bg-run -n api --replace gate b); c=$(bg-run --rerun $b --hold); field $b status
    release b; wait $inbox; test $(jq -r .task.id heard) = $b
    bg-run --rerun $b --replace >/dev/null; field $c status)sh") == "running\nkilled");
}

TEST_CASE_METHOD(Sandbox, "replace stops nothing for a launch that is refused") {
  start("a", "-n api --ready up sleep 99");
  start("behind", "--after $a true");
  finish("failed", "false");
  const auto why = [&](const std::string& options) {
    return err(125, "bg-run --replace " + options + " true");
  };
  CHECK_THAT(why(""), contains("--replace needs --name"));
  CHECK_THAT(why("-n api --after api"), contains("--replace cannot go with --after b"));
  CHECK_THAT(why("-n api --after-ready api"), contains("cannot go with --after-ready"));
  CHECK_THAT(why("-n api --after $behind"), contains("waits for it"));
  CHECK_THAT(why("-n api --after $failed"), contains("was not replaced"));
  CHECK_THAT(why("-n api -q small -j 1 --weight 2"), contains("Cannot take 2 slots"));
  CHECK(out("field $a status; sql 'SELECT count(*) FROM tasks'") == "running\n3");
  CHECK(out("bg-run -w -n api --replace --after-end api echo next 2>/dev/null") == "next");
}

TEST_CASE_METHOD(Sandbox, "replace takes its namesake's key, and yields to another's") {
  start("a", "-n api --key own sleep 99");
  start("holder", "--key other sleep 99");
  CHECK(out("test $(bg-run -n api --replace --key other true) = $holder; field $a status") ==
        "running");
  CHECK(out("b=$(bg-run -n api --replace --key own sleep 99); field $a status; field $b key") ==
        "killed\nown");
}

TEST_CASE_METHOD(Sandbox, "replace is refused from inside the task that it would stop") {
  CHECK_THAT(out("bg-run -w -n api -c 'bg-run -n api --replace true; echo went on' 2>/dev/null"),
             contains("from inside it") && contains("went on"));
}

TEST_CASE_METHOD(Sandbox, "replace leaves one task running when launches race") {
  start("a", "-n api sleep 99");
  CHECK(
      out(R"sh(for n in {1..8}; do { bg-run -n api --replace sleep 99 || (($? == 143)); } &>/dev/null & done
    wait; sql 'SELECT status, count(*), sum(pending) FROM tasks GROUP BY 1')sh") ==
      "killed|8|0\nrunning|1|0");
}

TEST_CASE_METHOD(Mcp, "mcp finds after and replace from the conversation's project and owner") {
  CHECK(talk(R"sh(mkdir -p one/.git two/.git; from='"_bg":{"owner":"me","cwd":"'$PWD'/one"}'
    a=$(cd one; bg-run --owner me -n build gate a); api=$(cd one; bg-run --owner me -n api sleep 99)
    cd two; bg-run --owner me -n build sleep 99 >/dev/null; other=$(bg-run --owner me -n api sleep 99)
    launch() { tool bg_run '{"command":"true","name":"api","after":["build"],"replace":'$1",$from}"; }
    launch false | jq -e ".structuredContent.task.after == [\"$a\"]"; field $api status
    launch true | grep -c "It replaces $api"; field $api status; field $other status
    bg-inbox --owner me)sh") == "true\nrunning\n1\nkilled\nrunning");
}

}  // namespace bg::test
