#include "tests/support/sandbox.hpp"

namespace bg::test {
namespace {

constexpr const char* kDurableSteps = R"sh(
stored() { grep -rlaF -- "$1" "$BG_HOME" || [[ $? == 1 ]]; }
supervisors() { sql "SELECT count(supervisor_pid) FROM tasks WHERE status = 'running'"; }
)sh";

struct Durable : Sandbox {
  std::string run(const std::string& script) { return out(kDurableSteps + script); }
};

}  // namespace

TEST_CASE_METHOD(Durable,
                 "a durable queue goes on after a crash or a shutdown, once and in order") {
  set("signal", GENERATE("KILL", "TERM", "HUP"));
  out("bg-queue night --durable");
  start("a", "-q night -c 'echo a >>order; echo $$ >pid; echo up; gate never'");
  start("b", "-q night -c 'echo b >>order'");
  start("c", "-q night --priority 1 -c 'echo c >>order'");
  start("d", "--durable --after $b -c 'echo d >>order'");
  start("e", "--durable --delay 1h true");
  start("f", "--durable --after $a true");
  start("plain", "--delay 1h true");
  out("printed $a up; sql \"SELECT not_before FROM tasks WHERE id = '$e'\" >due; power_cut "
      "$signal");

  CHECK(run("field $b status phase durable supervisorPid") == "running waiting true null");
  CHECK_THAT(run("bg-status"), contains("interrupted; run bg-resume"));
  CHECK_THAT(run("bg-logs $b 2>&1"), contains("Run bg-resume"));
  CHECK(run("supervisors; cat order; survivors $(<pid); field $a status reason") ==
        "0\na\nfailed lost");
  CHECK(run("field $plain durable; not is $plain status running") == "false");

  CHECK(run("bg-resume | cmp - <(printf '%s\\n' $b $c $d $e $f); ended $b $c $d $f; cat order") ==
        "a\nc\nb\nd");
  CHECK(run("field $f reason; row $e not_before $(<due); field $e phase; supervisors; bg-resume") ==
        "dependency\nwaiting\n1");
  CHECK(run("bg-kill $e >/dev/null; ls $BG_HOME/durable; bg-inbox | wc -l") == "7");
}

TEST_CASE_METHOD(Durable,
                 "a revived task has its own environment, umask and input, and then none") {
  out("a=$(SECRET=plain-secret bg-run --hold true); test ! -e $BG_HOME/durable; bg-kill $a");
  set("a", out(R"sh(umask 027; echo piped-secret | SECRET=$'two\nlines-secret' bg-run --durable \
    --hold --stdin - -c 'printf %s "$SECRET${LATER-}" >got; umask >>got; cat >>got')sh"));
  CHECK(run("stored plain-secret; stored lines-secret | xargs stat -c %a; stored piped-secret |"
            " xargs stat -c %a; stat -c %a $BG_HOME/durable") == "600\n400\n700");
  CHECK(run("lose $a; bg-edit $a --release >/dev/null; LATER=x SECRET=y bg-wait $a; cat got") ==
        "two\nlines-secret0027\npiped-secret");
  CHECK(run("stored lines-secret; stored piped-secret; field $a status") == "completed");
  CHECK_THAT(run("exits 125 bg-run --rerun $a 2>&1"), contains("its input is gone"));
}

TEST_CASE_METHOD(Durable, "the copy of its input that a crashed launcher left ends with the task") {
  set("a", out("echo piped-secret | bg-run --durable --hold --stdin - true"));
  CHECK(run("cd $BG_HOME/output; ln $a.stdin b00000000.stdin~; echo other >b11111111.stdin~;"
            " bg-kill $a >/dev/null; stored piped-secret; ls *~") == "b11111111.stdin~");
}

TEST_CASE_METHOD(Durable, "an interrupted attempt is retried if it may be, after its remains") {
  start("a", R"sh(--durable --retries 1 --split -c 'setsid sleep 999 & echo $! >>pids
    echo "out $(wc -l <pids)"; echo "err $(wc -l <pids)" >&2; wait')sh");
  out("printed $a 'err 1'; field $a startTime >start; rm $BG_HOME/run/$a; lose $a");
  CHECK(run("bg-resume --json | jq -r '.tasks[].id' | grep -c $a; printed $a 'err 2';"
            " survivors $(head -1 pids); is $a startTime $(<start); field $a attempt") == "1\n2");
  CHECK(run("bg-logs --stdout $a; bg-logs --stderr $a") == "out 1\nout 2\nerr 1\nerr 2");
  CHECK(run("lose $a; exits 1 bg-wait $a; field $a reason bytesWritten; survivors $(<pids)") ==
        "lost 24");
}

TEST_CASE_METHOD(Durable, "a durable batch goes on with its unfinished items") {
  set("signal", GENERATE("KILL", "TERM"));
  out("seq 5 >list");
  start("a", R"sh(--durable --each list -j 2 -c 'echo $1 >>ran; echo "begun $1"; gate $1')sh");
  out("release 1 3; eventually grep -q 4 ran; eventually grep -q 2 ran; power_cut $signal");
  CHECK(run("bg-status --field items $a | jq -c '[.[]]'") == "[5,2,0,0,3]");
  CHECK(run("release 2 4 5 & bg-resume -w $a 2>/dev/null; sort ran | xargs") ==
        "begun 1\nbegun 2\nbegun 3\nbegun 4\nbegun 5\n1 2 2 3 4 4 5");
}

TEST_CASE_METHOD(Durable, "of eight racing revivals one wins each task") {
  out(R"sh(bg-queue q --durable --pause
    for n in $(seq 6); do bg-run -q q -c "echo $n >>order"; done >ids; power_cut
    for n in $(seq 8); do bg-resume >revived-$n & racers+=($!); done
    for pid in "${racers[@]}"; do wait $pid; done; sort revived-* | cmp - <(sort ids))sh");
  CHECK(run("supervisors; bg-queue q --resume; bg-wait -q q; xargs <order") == "6\n1 2 3 4 5 6");
}

TEST_CASE_METHOD(Durable,
                 "a dormant task keeps its place, wakes nobody, and is revived by a wait") {
  start("a", "-q q gate a");
  start("b", "-q q --durable -c 'echo b >>order'");
  start("c", "-q q -c 'echo c >>order'");
  start("other", "--durable --hold true");
  out("lose $b; lose $other; eventually row $b supervisor_pid ''; release a; ended $a");
  CHECK_THAT(run("pid=$(field $c supervisorPid); eventually asleep $pid; bg-status $c"),
             contains("behind interrupted tasks"));
  CHECK(run("bg-wait $c; cat order; field $other supervisorPid") == "b\nc\nnull");
}

TEST_CASE_METHOD(Durable, "a dormant task can be followed, edited and stopped") {
  start("a", "--durable --hold echo before");
  start("b", "--durable --hold true");
  start("c", "--after $b true");
  out("lose $a; lose $b");
  CHECK(run("bg-kill $b >/dev/null; ended $c; field $b status reason; field $c reason") ==
        "killed user\ndependency");
  CHECK(run(R"sh(bg-logs -f $a >followed 2>/dev/null & eventually asleep $!
    bg-edit $a --release -- echo after >/dev/null; supervisors
    bg-resume >/dev/null; wait $!; cat followed; ls $BG_HOME/durable)sh") == "0\nafter");
}

TEST_CASE_METHOD(Durable, "a wait outlasts the supervisor of a durable task") {
  CHECK(run(R"sh(bg-run -w --durable --retries 1 -c 'echo try; gate go; echo end' >out 2>id &
    eventually grep -q try out; lose $(<id); eventually row $(<id) attempt 2; release go; wait $!
    cat out)sh") == "try\ntry\nend");
}

TEST_CASE_METHOD(Durable,
                 "a task that is there already becomes durable with its queue or an edit") {
  set("a", out("bg-queue q --pause; WORD=kept bg-run -q q printenv WORD"));
  set("b", out("WORD=edited bg-run --hold printenv WORD"));
  out("bg-queue q --durable; bg-edit $b --durable; eventually row $a durable 1;"
      " eventually row $b durable 1; power_cut");
  CHECK(run("bg-queue q --resume; bg-edit $b --release >/dev/null; bg-wait $a $b;"
            " bg-logs $a; bg-logs $b") == "kept\nedited");
  CHECK(run("bg-queue q --json | jq .queues[0].durable; bg-queue q --no-durable;"
            " field $(bg-run -q q true) durable") == "true\nfalse");
}

TEST_CASE_METHOD(Durable, "a durable task that is lost runs its hook, in its own environment") {
  set("signal", GENERATE("KILL", "TERM"));
  set("a", out(R"sh(WORD=hook-secret bg-run --durable \
    --on-complete 'echo $BG_TASK_STATUS $WORD >>hooked' gate never)sh"));
  CHECK(run("power_cut $signal; field $a reason; eventually row $a notified 1; cat hooked;"
            " stored hook-secret; field $a deliveryError") == "lost\nfailed hook-secret\nnull");
}

TEST_CASE_METHOD(Durable,
                 "a dormant task whose environment was deleted is lost, and strays are swept") {
  start("a", "--durable --hold true");
  CHECK(run("lose $a; field $a phase; mv $BG_HOME/durable/{$a,b00000000}; field $a error") ==
        "waiting\nLost: its stored environment is gone");
  CHECK(run("ls $BG_HOME/durable; bg-resume; ls $BG_HOME/durable") == "b00000000");
}

TEST_CASE_METHOD(Durable, "bg-setup boot enables a unit for the present store, and undoes that") {
  CHECK(run(R"sh(export XDG_CONFIG_HOME=$PWD/config BG_HOME='/a "50%" store'
    bg-setup boot >/dev/null; grep ^Env config/systemd/user/default.target.wants/bg-resume.service
    bg-setup boot --json | jq -c .changes; bg-setup --remove boot >/dev/null
    find config ! -type d)sh") == "Environment=\"BG_HOME=/a \\x2250%%\\x22 store\"\n[]");
}

}  // namespace bg::test
