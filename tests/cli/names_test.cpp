
#include "tests/cli/mcp_client.hpp"

namespace bg::test {

TEST_CASE_METHOD(Sandbox, "a name means the owner's task, then a running one, then the newest") {
  const auto meant = [&] { return out("bg-status --ids api"); };
  const std::string theirs = finish("a", "-n api --owner other true");
  CHECK(meant() == theirs);
  finish("b", "-n api true");
  const std::string mine = finish("c", "-n api true");
  finish("d", "-n api --owner other true");
  CHECK(meant() == mine);
  start("e", "-n api --owner other sleep 99");
  CHECK(meant() == mine);
  const std::string older = start("f", "-n api sleep 99");
  const std::string newer = start("g", "-n api sleep 99");
  start("h", "-n api --owner other sleep 99");
  CHECK(meant() == newer);
  out("lose $g");
  CHECK(meant() == older);

  CHECK(out("bg-status --ids ' API '") == older);
  const std::string capitals = finish("i", "-n API true");
  CHECK(out("bg-status --ids API") == capitals);
  CHECK_THAT(err(1, "bg-status aip"), contains("Did you mean api?"));
  CHECK(out("bg-status --names") == "api\nAPI");
}

TEST_CASE_METHOD(Sandbox, "an ID and last beat a name, and my name beats a prefix") {
  const std::string first = finish("a", "true");
  out("for name in $a ${a:0:8} last b \"it's 100%\"; do bg-run -w -n \"$name\" echo \"$name\"; "
      "done");
  CHECK(out("bg-status --ids $a") == first);
  CHECK(out("bg-logs ${a:0:8}") == first.substr(0, 8));
  CHECK(out("bg-logs last; bg-logs") == "it's 100%\nit's 100%");
  CHECK(out("bg-logs b; bg-logs \"it's 100%\"") == "b\nit's 100%");
  CHECK_THAT(err(1, "bg-logs --owner new"), contains("The owner 'new' has no task"));
}

TEST_CASE_METHOD(Sandbox, "nothing is stopped, changed or deleted by a doubtful name") {
  const std::string first = start("a", "-n twin --hold true");
  const std::string second = start("b", "-n twin --hold true");
  const std::string theirs = finish("c", "-n theirs --owner other true");
  for (const std::string command : {"bg-kill", "bg-edit --release", "bg-clean", "bg-restart",
                                    "bg-resume", "bg-inbox --ack", "bg-report -m x --task"}) {
    INFO(command);
    CHECK_THAT(err(1, command + " twin"),
               contains("Several") && contains(first) && contains(second));
    CHECK_THAT(err(1, command + " theirs"), contains("owner 'other'") && contains(theirs));
  }
  CHECK(out("bg-kill $a; bg-run -n twin --owner other --hold true >/dev/null;"
            "next=$(bg-run --after twin --after theirs true); bg-edit twin --release;"
            "bg-wait $next; bg-clean --owner other theirs; field $b status") == "completed");
}

TEST_CASE_METHOD(Sandbox, "a word that is a prefix and a name never stops the wrong task") {
  start("a", "--owner other sleep 99");
  set("word", out("echo ${a:0:2}"));
  start("b", "-n $word --owner third sleep 99");
  CHECK_THAT(err(1, "bg-kill $word"), contains("Ambiguous"));
  start("c", "-n $word sleep 99");
  CHECK(out("bg-kill $word; bg-status --field status $a $b $c") == "running\nrunning\nkilled");
}

TEST_CASE_METHOD(Sandbox, "another owner's task of that name does not hide my failure") {
  finish("mine", "-n build false");
  start("theirs", "-n build --owner other true");
  CHECK(code("bg-wait build") == 1);
  CHECK(out("exits 1 bg-run -w --after build touch deployed; test ! -e deployed; field last "
            "reason") == "dependency");
}

TEST_CASE_METHOD(Mcp, "each worktree reaches its own task of a name") {
  out(R"sh(git init -q one; git -C one -c user.name=n -c user.email=e commit -q --allow-empty -m m
    git -C one worktree add -q ../two; mkdir one/src)sh");
  set("a", out("cd one/src; bg-run -C / -n api -c 'echo one; exit 1'"));
  set("b", out("cd two; bg-run -n api -c 'echo two; sleep 99'"));
  out("ended $a; printed $b two");
  CHECK(out("field $a project") == work() + "/one");
  CHECK(out("cd one; bg-logs api; cd ../two; bg-logs api") == "one\ntwo");
  CHECK_THAT(err(1, "cd one; bg-kill api"), contains(out("echo $a")));
  CHECK(talk(R"sh(cd one; tool bg_kill '{"taskId":"api"}' >/dev/null
    tool bg_status '{"taskId":"api"}' | grep -c $a; field $b status)sh") == "1\nrunning");
  CHECK(out("cd one; bg-status --here --ids; bg-kill --here; bg-clean --here --all --force; "
            "bg-status --ids") == out("echo $a; echo $b"));
}

TEST_CASE_METHOD(Sandbox, "the further off a task is, the less its name can do") {
  out("mkdir one two; touch one/Procfile two/bg.toml");
  const std::string near = out("cd one; bg-run -n near --owner other true");
  const std::string far = out("cd two; bg-run -n far true");
  finish("homeless", "-n homeless true");
  CHECK_THAT(err(0, "cd one; bg-wait near"), contains(near) && contains("owner 'other'"));
  CHECK_THAT(err(1, "cd one; bg-restart near"), contains(near) && contains(work() + "/one"));
  CHECK_THAT(err(0, "cd one; bg-logs far"), contains(far) && contains(work() + "/two"));
  CHECK_THAT(err(125, "cd one; bg-wait far"), contains(far + ", in another project"));
  CHECK_THAT(err(125, "cd one; bg-run --after far true"), contains(far));
  out("bg-wait far; cd one; bg-restart homeless; bg-restart --owner other near");
}

TEST_CASE_METHOD(Mcp, "last is my newest task in this project") {
  out("mkdir one two three; touch {one,two,three}/bg.toml");
  set("a", out("cd one; bg-run sleep 99"));
  const std::string newest = out("cd two; bg-run sleep 99");
  set("b", newest);
  CHECK(out("bg-status --ids last") == newest);
  CHECK_THAT(err(1, "cd three; bg-kill last"), contains(newest + ", in another project"));
  CHECK_THAT(err(0, "cd three; bg-logs"), contains(newest + ", in another project"));
  CHECK(talk(R"sh(cd one; brief bg_status '{"taskId":"last"}' | grep -c $a)sh") == "1");
  CHECK(out("cd one; bg-kill last; bg-status --field status $a $b") == "killed\nrunning");
}

TEST_CASE_METHOD(Sandbox, "a key holds across projects, and a far holder is named") {
  out("mkdir one two; touch {one,two}/bg.toml");
  const std::string holder = out("cd one; bg-run --key k sleep 99");
  CHECK(err(0, "cd one; bg-run --key k true").empty());
  CHECK(out("cd two; bg-run --key k true") == holder);
  CHECK_THAT(err(0, "cd two; bg-run --key k true"),
             contains("another project, " + work() + "/one"));
  CHECK_THAT(err(0, "cd one; bg-run --owner other --key k true"), contains("owner 'default'"));
}

TEST_CASE_METHOD(Sandbox, "a restart by status says when it reaches beyond this project") {
  out("mkdir one two; touch {one,two}/bg.toml; for d in one two; do ended $(cd $d; bg-run false); "
      "done");
  CHECK_THAT(err(2, "cd one; bg-restart --here"), contains("Add --status failed"));
  CHECK(err(0, "cd one; bg-restart --here --status failed --hold").empty());
  CHECK_THAT(err(0, "cd one; bg-restart --status failed --hold"), contains("1 task from outside"));
}

TEST_CASE_METHOD(Sandbox, "what bg-up has started is every owner's in its project") {
  out("mkdir -p .git other/.git");
  const auto shared = [&](const std::string& name, const std::string& command) {
    std::string id = start(name, "--owner user -n " + name + " " + command);
    out("sql \"UPDATE tasks SET project_file = project || '/bg.toml' WHERE id = '$" + name + "'\"");
    return id;
  };
  const std::string mine = finish("mine", "-n api true");
  const std::string api = shared("api", "sleep 99");
  shared("db", "sleep 99");
  shared("web", "sleep 99");
  shared("step", "false");
  start("plain", "--owner user -n plain sleep 99");
  CHECK(out("ended $step; bg-status --ids api last 2>&1") == api + "\n" + mine);
  CHECK_THAT(err(1, "cd other; bg-kill api"), contains("owner 'user'"));
  CHECK(out("exits 75 bg-wait --here -t 0 --json | jq -r '.tasks[].name' | xargs") ==
        "api api db web");
  CHECK(out("bg-restart --here --status failed --hold --json |"
            " jq -r '.tasks[].name'") == "step");
  out("bg-kill $(bg-status --status waiting --ids); bg-inbox --owner user");

  CHECK(out("export BG_OWNER=agent; bg-kill --shutdown; bg-kill --all; bg-kill --all --here;"
            "bg-status --field status $api $db $web | uniq") == "running");
  CHECK(out("bg-run -n api --replace sleep 99 >/dev/null; field $api status;"
            "sql \"SELECT count(*) FROM tasks WHERE owner = 'user' AND pending\"; ") ==
        "killed\n0");
  CHECK(out("bg-kill db; bg-status --ids db; field $db status").ends_with("\nkilled"));
  CHECK_THAT(out("bg-kill --here 2>&1; bg-status --field status $web $plain"),
             contains("Not stopping 1 running task") && contains("killed\nrunning"));
}

}  // namespace bg::test
