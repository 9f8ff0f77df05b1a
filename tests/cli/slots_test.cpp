#include "tests/support/sandbox.hpp"

namespace bg::test {

TEST_CASE_METHOD(Sandbox, "slots: each running task has its own, and a freed one is used again") {
  set("job", "echo $BG_SLOT $GPU; gate $0");
  out("bg-queue gpu --slots 'a, b' --slot-env GPU");
  start("a", "-q gpu -e GPU=all -e RATE=0.1 sh -c \"$job\" a");
  start("b", "-q gpu sh -c \"$job\" b");
  start("c", "-q gpu sh -c \"$job\" c");
  CHECK(out("field $a slot; field $b slot; field $c slot phase") == "a\nb\nnull waiting");
  CHECK(out("bg-status $a | grep -E '^(env|slot)' | tr -s ' '") ==
        "env GPU=all\nenv RATE=0.1\nslot a");
  CHECK(out("release b c a; bg-wait --all; for id in $a $b $c; do bg-logs $id; done") ==
        "a a\nb b\nb b");
  CHECK(out("bg-queue --json | jq -c '.queues[] | [.jobs, .slots, .slotEnv]'") ==
        R"([2,["a","b"],"GPU"])");
  CHECK_THAT(err(1, "bg-queue gpu -j 3"), contains("its slots are a,b"));
  CHECK_THAT(err(2, "bg-queue gpu --slots 0,0"), contains("named twice"));
  CHECK_THAT(err(2, "bg-queue gpu --slots 0-3"), contains("would be one slot"));
  CHECK_THAT(err(2, "bg-queue gpu --slots '0 1'"), contains("would be one slot"));
  CHECK_THAT(err(2, "bg-queue gpu --slot-env 0"), contains("not a variable's name"));
  CHECK(out("bg-queue gpu --no-slots; bg-run -w -q gpu -c 'echo $BG_SLOT ${GPU-unset}'") ==
        "1 unset");
}

TEST_CASE_METHOD(Sandbox, "slots: a retry keeps its own, and a nested task inherits none") {
  start("a", "-q q --slots x,y gate go");
  start("b", "-q q --retries 1 -c 'echo $BG_SLOT; test -e once || { touch once; gate b 1; }'");
  CHECK(out("release go; ended $a; release b; bg-wait $b; bg-logs $b | grep '^[xy]$'") == "y\ny");
  CHECK(out(R"sh(bg-run -w -q q -c "bg-run -w -c 'echo \${BG_SLOT-none}' 2>/dev/null")sh") ==
        "none");
}

TEST_CASE_METHOD(Sandbox, "slots: renaming them under running tasks gives none out twice") {
  start("a", "-q q --slots 0,1 gate a");
  start("b", "-q q gate b");
  start("c", "-q q gate c");
  CHECK(out("bg-queue q --slots 1,2; field $c phase") == "waiting");
  CHECK(out("release a; eventually is $c phase active; field $c slot") == "2");
}

TEST_CASE_METHOD(Sandbox, "slots: a heavy task is not starved, and one too heavy is refused") {
  start("a", "-q q --slots 0,1,2 --slot-env GPU gate a");
  start("heavy", "-q q --weight 3 -c 'echo $GPU >>order'");
  start("light", "-q q -c 'echo light >>order'");
  CHECK(out("field $heavy phase weight; field $light phase") == "waiting 3\nwaiting");
  CHECK_THAT(out("bg-status $heavy"), contains("queue q for 3 slots"));
  CHECK_THAT(err(125, "bg-run -q q --weight 4 true"), contains("the queue q has 3"));
  CHECK_THAT(err(1, "bg-edit $light --weight 4"), contains("the queue q has 3"));
  CHECK_THAT(err(1, "bg-queue q -j 2"), contains("waits for 3 slots"));
  CHECK_THAT(err(125, "bg-run --weight 2 true"), contains("--weight needs --queue"));
  CHECK(out("release a; bg-wait --all; cat order; sql 'SELECT count(*) FROM tasks'") ==
        "0,1,2\nlight\n3");
}

TEST_CASE_METHOD(Sandbox, "slots: those behind a heavy task start once it is out of the way") {
  start("a", "-q q -j 2 sleep 99");
  start("heavy", "-q q --weight 2 true");
  start("light", "-q q true");
  set("remedy", GENERATE("bg-kill", "bg-edit --hold", "bg-edit --weight 1", "bg-edit -q other -j 2",
                         "bg-edit --priority -1", "lose"));
  out("$remedy $heavy; eventually row $light status completed");
}

TEST_CASE_METHOD(Sandbox, "a batch's items run on the slots of its queue") {
  out("bg-queue gpu --slots 0,1 --slot-env G; seq 20 >list");
  set("item",
      "mkdir held$G; echo $G >>used; [ -e open$G ] || { touch open$G; gate $G; }; rmdir held$G");
  start("a", "-q gpu -c 'mkdir held$G; gate other; rmdir held$G'");
  start("b", "-q gpu --each list -c \"set -e; $item\"");
  CHECK(out(R"sh(eventually test -s used; field $b jobs items.running; release other
    both() { [[ $(sort -u used | xargs) == '0 1' ]]; }; eventually both
    release 0 1; bg-wait $a $b; wc -l <used)sh") == "2 1\n20");
  CHECK(out("bg-run -w -q gpu --each list --weight 2 -c 'echo $G' | uniq") == "0,1");
  CHECK_THAT(err(125, "bg-run -q gpu --each list --slots 0,1 true"), contains("--slots"));
}

TEST_CASE_METHOD(Sandbox, "a task in a queue never shares a slot with a batch's item") {
  out("bg-queue gpu --slots 0,1,2 --slot-env G; seq 40 >list");
  set("work", "set -e; mkdir held$G; sleep 0.01; rmdir held$G");
  CHECK(out(R"sh(for _ in 1 2 3; do
      bg-run -q gpu --each list -j 2 -c "$work"; bg-run -q gpu -c "$work"; done >ids
    bg-wait $(<ids); bg-status --field status $(<ids) | uniq)sh") == "completed");
}

}  // namespace bg::test
