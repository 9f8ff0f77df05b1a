#include "tests/support/sandbox.hpp"

namespace bg::test {

TEST_CASE_METHOD(Sandbox, "top follows tasks from before the store exists") {
  out("terminal 80 'bg-top; echo exit $?; sleep 99'; eventually shows 'No tasks yet'");
  start("a",
        "-n 日本語のビルド -c 'echo first; gate one; bg-report -p 40% -m link; echo second; gate "
        "two 2'");
  out("eventually shows '^first'; eventually shows \"$a running .* [0-9]+% +[0-9]+[KM] "
      "+日本語のビルド\"");
  out("release one; eventually shows '^second'; eventually shows '\\[####------\\] 40% link'");
  out("release two; eventually shows 'failed .*Exited with code 2'");
  CHECK(out(R"sh(pid=$(pgrep -x bg-top -s $(tmux -S ~/tmux display -p '#{pane_pid}'))
    quiet() { before=$(switches $pid); sleep 1.2; (($(switches $pid) == before)); }
    eventually quiet; field $a notified)sh") == "false");
  start("b", "sleep 99");
  out("eventually shows '1 running'; lose $b; eventually shows Lost; keys q; eventually shows "
      "'exit 0'");
}

TEST_CASE_METHOD(Sandbox, "top scrolls, and redraws on a resize") {
  start("a", "-c 'seq 1000; gate go; echo newest; sleep 99'");
  out("terminal 80 bg-top; eventually shows '^1000$'; keys PageUp; eventually shows scrolled");
  CHECK(out("release go; printed $a newest; keys PageUp; eventually shows '^950$'; screen | exits "
            "1 grep -cE '^(newest|1000)$'") == "0");
  out("keys Home; eventually shows '^1$'; keys PageDown; eventually shows '^30$'; keys End; "
      "eventually shows ^newest");
  out("tmux -S ~/tmux resize-window -x 50 -y 10; eventually not shows MEM; eventually shows "
      "^newest");
  CHECK_THAT(out("screen | tail -1"), contains("q quit"));
  out("tmux -S ~/tmux resize-window -x 3 -y 2; tmux -S ~/tmux resize-window -x 120 -y 40; "
      "eventually shows '^970$'");
}

TEST_CASE_METHOD(Sandbox, "top cannot be disturbed by a task's output") {
  finish(
      "a",
      R"sh(-n $'\e[2Jname' -c 'head -c 100000 /dev/urandom; printf "\n\033[2J\033[H\033]2;owned\007\033c\016plain end\n"')sh");
  out("terminal 80 bg-top; eventually shows 'plain end'");
  CHECK_THAT(out("screen | sed -n 1,3p"),
             contains("bg-top  1 completed") && contains("\\x1b[2Jname"));
  CHECK_THAT(out("screen | tail -1"), contains("q quit"));
  CHECK(out("tmux -S ~/tmux display -p '#{pane_title}'") != "owned");
}

TEST_CASE_METHOD(Sandbox, "top filters, explains, kills after a question and reruns") {
  start("a", "-n Ärger -c 'echo >>runs; sleep 99'");
  start("b", "-n other sleep 99");
  out("terminal 80 bg-top; eventually shows other; keys '?'; eventually shows 'Run it again'; keys "
      "'?' / ä r Enter");
  out("eventually shows 'filter: är'; eventually not shows other; keys x; eventually shows \"Kill "
      "$a\"");
  CHECK(out("keys n i; eventually shows '^directory'; field $a status") == "running");
  CHECK(out("keys i x y; ended $a; field $a status; field $b status") == "killed\nrunning");
  CHECK(out("keys r; eventually shows Started; field last name status") == "Ärger running");
  out("keys Escape; eventually shows other");
  CHECK_THAT(err(1, "bg-top"), contains("bg-status"));
}

TEST_CASE_METHOD(Sandbox, "top counts every task, and keeps a chosen one selected") {
  start("a", "-n watched gate a");
  out("terminal 80 bg-top; eventually shows \"── $a\"");
  start("b", "-n second gate b");
  out("eventually shows second; shows \"── $a\"; release a; eventually shows \"── $b\"");
  out("keys Down; eventually shows \"── $a\"; release b; ended $b");
  out("for i in {1..21}; do bg-run test $i -gt 2; done >ids; ended $(<ids)");
  out("bg-kill $(bg-run --owner other sleep 99)");
  out("eventually shows '^bg-top  21 completed, 2 failed, 1 killed$'; shows \"── $a\"");
  out("tmux -S ~/tmux new-window 'bg-top --owner other'; eventually shows '^bg-top  1 killed$'");
}

TEST_CASE_METHOD(Sandbox, "top lists waiting tasks in their order, and holds and moves them") {
  out("bg-queue q --pause");
  for (const std::string name : {"a", "b", "c", "d"}) {
    start(name, "-q q -n job-" + name + " -c 'printf " + name + " >>order'");
  }
  const auto press = [&](const std::string& keys, const std::string& order) {
    out("listed() { [[ $(screen | grep -oP 'job-\\K.' | tr -d '\\n') == $1 ]]; }; keys " + keys +
        "; eventually listed " + order);
  };
  out("bg-edit $c --priority 1; terminal 80 bg-top; eventually shows '4 waiting'");
  press("r", "cabd");
  out("eventually shows 'has not ended'; keys K; eventually shows 'no sooner'");
  press("J", "acbd");
  press("J", "abcd");
  press("Down K", "abdc");
  press("F", "dabc");
  press("Down H", "dbca");
  out("eventually shows '3 waiting, 1 held'");
  press("H", "dabc");
  CHECK(out("bg-queue q --resume; bg-wait --all; cat order") == "dabc");
}

TEST_CASE_METHOD(Sandbox, "top opens a batch to its items") {
  start("a", "--each <(seq 500) -j 1 -c 'echo said $1; test $1 != 13 || gate go; test $1 != 12'");
  out("terminal 80 bg-top; eventually shows 12/500; keys Enter; eventually shows '^ +1  "
      "completed'");
  out("keys Down; eventually shows 'item 2:'; eventually shows '^said 2$'; not shows '^said 1$'");
  out("keys '>'; eventually shows '^ +500  waiting'; keys '['; eventually shows 'item 491:'");
  out("keys s; eventually shows '^said 12$'; shows '12  failed .*code 1'; not shows completed");
  out("keys s; eventually shows '^said 13$'; bg-kill $a; eventually shows 'No item matches'");
  out("keys Escape; eventually shows \"MEM\"");
}

TEST_CASE_METHOD(Sandbox, "top goes on counting a batch whose output never pauses") {
  start("a",
        "--each <(seq 3) -j 2 -c 'while test $1 = 1; do echo noise; sleep 0.02; done; gate go$1'");
  out("terminal 80 bg-top; eventually shows 0/3; release go2; eventually shows 1/3");
  out("release go3; eventually shows 2/3");
}

TEST_CASE_METHOD(Sandbox, "top refuses a terminal that it cannot draw on") {
  for (const std::string type : {"dumb", "no-such-type"}) {
    CHECK_THAT(out("exits 1 on_terminal 'TERM=" + type + " bg-top'"), contains("Try TERM=xterm"));
  }
}

TEST_CASE_METHOD(Sandbox, "top shows this project's ports, and hides no failure") {
  out(R"sh(mkdir -p .git other/.git; (cd other; bg-run -n foreign --hold true)
    exits 3 bg-run -w -n broken -c 'echo no database; exit 3'
    for i in {1..11}; do bg-run -n quiet$i --hold true; done
    sql "UPDATE tasks SET port = 4567 WHERE name = 'broken'"
    terminal 80 'bg-top --here'; eventually shows 'failed .* 4567 +broken +Exited'
    not shows foreign
    for i in {12..22}; do bg-run -n quiet$i --hold true; done
    eventually shows '^5 more, 1 failed .* broken .Exited with code 3'
    keys f; eventually shows '^no database')sh");
}

}  // namespace bg::test
