#include "tests/support/sandbox.hpp"

namespace bg::test {

TEST_CASE_METHOD(Sandbox, "edit: a held task blocks nobody, and runs when released") {
  start("a", "-q q --hold echo a");
  start("b", "--hold echo b");
  CHECK(out("bg-run -w -q q echo past; field $a held phase pid") == "past\ntrue waiting null");
  CHECK_THAT(out("bg-status $b"), contains("held"));
  CHECK(out("bg-edit $a $b --release; bg-wait $a $b; bg-logs $a; field $b held") == "a\nfalse");
  CHECK(out("id=$(bg-run --hold touch ran); bg-kill $id >/dev/null; field $id status held; ls") ==
        "killed false");
}

TEST_CASE_METHOD(Sandbox, "edit: --first and --hold change the order of a queue") {
  out("bg-queue q --pause");
  for (const std::string name : {"a", "b", "c", "d", "e"}) {
    start(name, "-q q -c 'printf " + name + " >>order'");
  }
  out("bg-edit $e --first; bg-edit $d $c --first; bg-edit $d -n renamed; bg-edit $a --hold");
  CHECK(out("bg-queue q --resume; bg-wait $b; bg-edit $a --release; bg-wait $a; cat order") ==
        "dceba");
  CHECK_THAT(err(1, "bg-edit $(bg-run --hold true) --first"), contains("in no queue"));
}

TEST_CASE_METHOD(Sandbox, "edit: a waiting task starts with its new command and options") {
  start("a", "--delay 1h -e KEPT=1 -e CHANGED=1 false");
  out(R"sh(mkdir there; echo input | bg-edit $a --hold -C there -e CHANGED=2 --stdin - --split \
    --on-complete 'touch hooked' -- sh -c 'echo $KEPT $CHANGED ${PWD##*/} $(cat); echo err >&2')sh");
  CHECK(
      out("bg-edit $a --release --delay 0 -t 1h --json | jq '.tasks[0].timeoutSeconds == 3600'") ==
      "true");
  CHECK(out("ended $a; eventually test -e there/hooked; bg-logs --stdout $a") == "1 2 there input");
  CHECK(out("bg-run -w --rerun $a 2>/dev/null") == "1 2 there input");
  CHECK(out("id=$(bg-run --hold sleep 99); bg-edit $id -t 10ms --release; ended $id; field $id "
            "reason") == "timeout");
}

TEST_CASE_METHOD(Sandbox, "edit: a task that is woken for its turn sees an edit made since") {
  start("a", "-q q gate go");
  start("b", "-q q -e WORD=old -c 'echo old $WORD'");
  out("pid=$(field $b supervisorPid); eventually asleep $pid; kill -STOP $pid; release go; ended "
      "$a;"
      "bg-edit $b -e WORD=new -c 'echo new $WORD'; kill -CONT $pid");
  CHECK(out("bg-wait $b; bg-logs $b") == "new new");
}

TEST_CASE_METHOD(Sandbox, "edit: in a race with its start, a task runs wholly old or wholly new") {
  CHECK(out(R"sh(for round in {1..12}; do
      id=$(bg-run --hold -n old -e WORD=old -c 'echo old $WORD')
      bg-edit $id --release &
      word=new; bg-edit $id -n new -e WORD=new -c 'echo new $WORD' 2>/dev/null || word=old
      wait $!; bg-wait $id
      [[ "$(bg-logs $id) $(bg-status --field name $id)" == "$word $word $word" ]]
    done; echo whole)sh") == "whole");
}

TEST_CASE_METHOD(Sandbox, "edit: dependencies can be replaced or dropped, but form no cycle") {
  start("a", "--hold true");
  start("b", "--after $a true");
  start("c", "--after-end $b true");
  CHECK_THAT(err(1, "bg-edit $a --after $c"), contains("cycle"));
  CHECK_THAT(err(1, "bg-edit $a --after-end $a"), contains("itself"));
  finish("failed", "false");
  CHECK_THAT(err(1, "bg-edit $b --after $failed"), contains("ended without completing"));
  CHECK(out("field $a after afterEnd") == "[] []");
  CHECK(out("bg-edit $b --no-after; bg-wait $b $c; field $a phase") == "waiting");

  start("newer", "gate go");
  out("bg-edit $a --after $newer --release; lose $newer; eventually row $a reason dependency");
}

TEST_CASE_METHOD(Sandbox, "edit: a task moves to another queue, where its loss is noticed") {
  start("a", "-q slow sleep 99");
  start("b", "-q slow sleep 99");
  out("bg-edit $b -q fast; eventually row $b phase active");
  out("bg-run -q slow touch moved; bg-edit last -q fast; lose $b; eventually test -e moved");
}

TEST_CASE_METHOD(Sandbox,
                 "edit: of an active task the name changes, and its place and command do not") {
  start("a", "-q q gate go");
  start("b", "-q q true");
  CHECK(out("bg-edit $a -n better --description why; field $a name description") == "better why");
  for (const std::string change :
       {"--retries 1", "-j 2", "--hold", "--first", "-q other", "-- true"}) {
    CHECK_THAT(err(1, "bg-edit $a $b " + change), contains("it has started"));
  }
  CHECK(out("field $b held queue") == "false q");
  CHECK_THAT(out("release go; ended $a; bg-inbox"), contains("better"));
  CHECK_THAT(err(1, "bg-edit $a -n late"), contains("completed"));
  CHECK_THAT(err(2, "bg-edit $a"), contains("Nothing to change"));
}

TEST_CASE_METHOD(Sandbox, "edit: an option that the task's supervisor is too old for is refused") {
  start("a", "--hold --each <(echo x) echo");
  out("sql 'UPDATE tasks SET protocol = 3'");
  CHECK_THAT(err(1, "bg-edit $a -I @ -- echo @"), contains("would ignore --placeholder"));
  CHECK(out("bg-edit $a -t 1h --release; bg-wait $a; bg-logs $a") == "x");
}

TEST_CASE_METHOD(Sandbox, "edit: a running batch takes a new -j") {
  start("a", "--each <(seq 4) -j 1 gate");
  out("running() { [[ $(field $a items.running) == $1 ]]; }; eventually running 1;"
      "bg-edit $a -j 3; eventually running 3; bg-edit $a -j 1; release 1 2; eventually running 1");
  CHECK(out("field $a jobs items.waiting; release 3 4; bg-wait $a") == "1 1");
  start("b", "--each <(seq 4) --slots x,y gate");
  CHECK_THAT(err(2, "bg-edit $b -j 3"), contains("--slots names 2"));
}

TEST_CASE_METHOD(Sandbox, "a task with --after-end starts however the other has ended") {
  start("a", "gate go 3");
  start("b", "--after-end $a touch ran");
  CHECK(out("field $b phase; bg-status --json $b | jq -r '.tasks[0].afterEnd[0] == env.a'") ==
        "waiting\ntrue");
  set("end", GENERATE("release go", "bg-kill $a", "lose $a"));
  out("eval \"$end\"; eventually test -e ran; bg-run -w --after-end $a true");
  CHECK(code("bg-run -w --after-end $a --after $a true") == 1);
}

}  // namespace bg::test
