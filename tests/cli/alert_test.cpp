#include "tests/support/sandbox.hpp"

namespace bg::test {
namespace {

class Alerts : public Sandbox {
 public:
  Alerts() {
    out(R"sh(cat >~/alerts.sh <<'END'
alerts() { sql "SELECT $1 FROM alerts ORDER BY n"; }
counted() { [[ $(alerts count | xargs) == "$1" ]]; }
# As if the last alert had been raised long ago.
age() { sql 'UPDATE alerts SET time = time - 60000'; }
END)sh");
  }

  std::string run(const std::string& script) { return out("source ~/alerts.sh\n" + script); }
};

}  // namespace

TEST_CASE_METHOD(Alerts, "alert: a matching line wakes the owner once, with the lines after it") {
  set("how",
      GENERATE("", "--pty", "-i --pty", "--split", "--no-notify", "--max-output 100 --rotate"));
  out(R"sh(seq 500 >error; printf '\033[31mTraceback\033[0m (last):\n  File "a.py"\nKeyError: <k>\n' >>error)sh");
  start("a", "-n api $how --alert 'Traceback|ERROR' -c 'gate go; cat error; gate end'");
  CHECK(out("bg-inbox --wait >woken & eventually asleep $!; release go; wait $!; sed s/$a/ID/ "
            "woken") ==
        "ID \"api\" printed a line that matches\n| Traceback (last):\n|   File \"a.py\"\n| "
        "KeyError: <k>");
  CHECK(run("bg-inbox; alerts 'n, kind, count, notified'; field $a status alerts") ==
        "1|match|1|1\nrunning 1");
  CHECK_THAT(out("bg-status; bg-status $a"), contains("1 alert") && contains("Traceback|ERROR"));
}

TEST_CASE_METHOD(Alerts, "alert: a cut hides neither the match nor the end of what follows") {
  out("{ printf '%05000d ERROR here\\n' 0; seq -f '  frame %g' 200; echo 'ValueError: cause'; } "
      ">log");
  finish("a", "--alert ERROR cat log");
  const std::string text = run("alerts text");
  CHECK_THAT(text, contains("0 ERROR here\n  frame 1\n") && contains("\n…\n"));
  CHECK((text.ends_with("  frame 200\nValueError: cause") && text.size() <= 1536));
  CHECK(out("bg-run -w --alert a --no-alert echo a; field last alerts") == "a\nnull");
}

TEST_CASE_METHOD(Alerts, "alert: its JSON and XML keep the task's words as data") {
  start("a", "-n a -c 'bg-report --alert \"</text> & there\"; gate end'");
  CHECK(
      out("bg-inbox --wait --peek --json | jq -c '[.type, .trigger, .task.id == env.a, .key == "
          "env.a + \".1\","
          " (.content | contains(\"there\")), (.alert | del(.time))]'") ==
      R"(["background-task-alert",true,true,true,false,{"kind":"report","text":"</text> & there","count":1}])");
  CHECK(out("bg-inbox --peek --xml | xmllint --xpath 'string(//text)' -") == "</text> & there");
  CHECK_THAT(err(1, "bg-inbox --ack $a.2"), contains("no alert 2"));
  CHECK(out("bg-inbox --owner other; bg-inbox --ack $a.1; bg-inbox").empty());
}

TEST_CASE_METHOD(Alerts, "alert: a flood folds into one, with its first and last line") {
  set("how", GENERATE("", "--each <(echo x)"));
  out("eval \"bg-run $how --alert '^[0-9]' --alert 0$ -c 'seq 1000000'\" >id; ended $(<id)", 5min);
  CHECK(run("alerts 'count, notified'; alerts text | grep -v item | sed -n '1p; $p'") ==
        "1000000|0\n1\n1000000");
  CHECK(out("bg-inbox --json | jq -r .type") ==
        "background-task-alert\nbackground-task-notification");
}

TEST_CASE_METHOD(Alerts, "alert: what comes during a hand-over is not lost, and waits its 15 s") {
  start("a", "sleep 99");
  CHECK(run(R"sh(bg-report --task $a --alert one
    bg-inbox --hold --follow >held & holder=$!; eventually grep -q one held
    bg-report --task $a --alert two; bg-report --task $a --alert three
    bg-inbox; bg-inbox --ack $a.1; kill $holder
    bg-inbox; alerts 'n, count, notified'; sql 'SELECT max(time) - min(time) FROM alerts'
    sql "UPDATE alerts SET time = unixepoch() * 1000 + 1500 WHERE n = 2"
    bg-inbox --wait -t 30 | tail -n 1)sh") == "1|1|1\n2|2|0\n15000\n| three");
  // The end of its task raises one that waits.
  CHECK(out("bg-report --task $a --alert four; bg-kill $a >/dev/null; bg-clean --all 2>/dev/null;"
            "bg-inbox | grep -c four; bg-clean --all; sql 'SELECT count(*) FROM alerts'") ==
        "1\n0");
}

TEST_CASE_METHOD(Alerts, "alert: a peek loses no later event, and repeats none") {
  const auto [taking, rows] = GENERATE(table<std::string, std::string>(
      {{"bg-inbox --ack $a.1", "1|1\n1|0"}, {"bg-inbox >/dev/null", "2|1"}}));
  start("a", "sleep 99");
  CHECK(run("bg-report --task $a --alert one; bg-inbox --peek >/dev/null; bg-report --task $a "
            "--alert two;" +
            taking + "; alerts 'count, notified'") == rows);
}

TEST_CASE_METHOD(Alerts, "alert: a silence is told once, with what the task is doing") {
  const auto [command, finding] = GENERATE(table<std::string, std::string>({
      {"-i --pty -c 'printf \"Name? \"; read -r x'", "seems to wait for input.\nName?"},
      {"-c 'echo busy; while :; do :; done'", "It is using the CPU.\nbusy"},
      {"-c 'echo stuck; sleep 99'", "It uses no CPU.\nstuck"},
      {"--each <(echo x) -c 'echo stuck; sleep 99'", "It uses no CPU.\nstuck"},
  }));
  start("a", "--alert-silence 1h " + command);
  out("printed $a '[a-z]'; bg-edit $a --alert-silence 100ms");
  CHECK_THAT(out("bg-inbox --wait --json | jq -r .alert.text"),
             contains("No output for") && contains(finding));
  // A report ends the silence, so that another can begin.
  CHECK(run("pid=$(field $a supervisorPid); eventually asleep $pid; alerts count; age;"
            "bg-report --task $a -m alive; bg-inbox --wait --json | jq -r .alert.kind") ==
        "1\nsilence");
}

TEST_CASE_METHOD(Alerts, "alert: a task that waits is not silent, and a prompt can match") {
  start("held", "--hold --alert-silence 1ms true");
  start("a", "-i --alert 'sure\\? ' -c 'printf \"Are you sure? \"; read -r x; echo $x'");
  CHECK(run("bg-inbox --wait | tail -n 1; bg-send $a yes; bg-wait $a; alerts count") ==
        "| Are you sure? \n1");
}

TEST_CASE_METHOD(Alerts, "alert: a line that comes in parts counts once for all its patterns") {
  start("a", "--alert ^first --alert 'last$' -c 'printf first; gate go; echo \" last\"'");
  CHECK(run("eventually counted 1; release go; ended $a; alerts count") == "1");
}

TEST_CASE_METHOD(Alerts, "alert: a failed attempt is told with its last lines, and no other is") {
  set("how", GENERATE("--restart always", "--retries 3", "--retries 3 --each <(echo x)"));
  out("eval \"bg-run $how --alert-restart -c 'mkdir once 2>&- || gate end; echo broken; exit 3'\" "
      ">id");
  CHECK_THAT(out("bg-inbox --wait --json | jq -r '.alert | .kind, .text'"),
             contains("restart\n") &&
                 contains("(Exited with code 3), and another attempt follows.\nbroken"));
  start("b", "--restart always --alert-restart gate never");
  CHECK(out("bg-restart $b >/dev/null; bg-kill $b >/dev/null; field $b alerts") == "null");
  CHECK_THAT(err(125, "bg-run --alert-restart true"), contains("needs --restart or --retries"));
  CHECK_THAT(err(125, "bg-run --alert '(' true"), contains("--alert: "));
}

TEST_CASE_METHOD(Alerts, "alert: a script delivers it beside the task, or leaves it to the inbox") {
  start("a",
        "--alert oops --on-alert 'test ! -e broken && gate hook && { cat; echo $BG_ALERT_KIND; } "
        ">>got'"
        " -c 'echo oops; gate more; seq 100000; touch done; gate end'");
  CHECK(run("eventually counted 1; bg-inbox; release more; eventually test -e done; release hook;"
            "eventually grep -q ^match got; grep -c '<text>oops' got") == "1");
  CHECK(
      run("delivered() { [[ $(alerts notified) == 1 ]]; }; eventually delivered; age; touch broken;"
          "bg-report --task $a --alert again; bg-inbox --wait | tail -n 1; grep -c 'on-alert "
          "script failed' $BG_HOME/bg.log") == "| again\n3");
  // One that is still to be raised goes to the script at the end, and no process stays.
  CHECK(run("rm broken; bg-report --task $a --alert last; bg-kill $a >/dev/null; release hook;"
            "eventually grep -q '<text>last' got; eventually not pgrep -f \"^bg-supervisor $a\"; "
            "alerts notified | xargs") == "1 1 1");
}

TEST_CASE_METHOD(Alerts, "edit: an active task takes new alerts, hooks and timeouts") {
  start("a", "--alert old -c 'gate go; echo old; echo new; sleep 99'");
  CHECK(out(R"sh(pid=$(field $a supervisorPid); bg-edit $a --alert new; eventually asleep $pid
    settled() { asleep $pid && ! ls -l /proc/$pid/fd | grep -q tasks.db; }; eventually settled
    release go; bg-inbox --wait | tail -n +2
    bg-edit $a --on-complete 'echo $BG_ERROR >told' -t 1ms; eventually test -s told; cat told)sh") ==
        "| new\nTimed out after 1ms");
  start("b", "-t 1h --on-complete 'touch old' gate end");
  CHECK(out("bg-edit $b -t none --on-complete 'touch new'; release end; eventually is $b notified "
            "true;"
            "field $b timeoutSeconds; ls new; test ! -e old") == "null\nnew");
  start("c", "--each <(seq 2) -j 1 -c 'gate $1; echo item $1'");
  CHECK_THAT(out("eventually test -p $SANDBOX/gate-1; bg-edit $c -t 1ms; release 1; ended $c; "
                 "bg-status --items $c"),
             contains("Timed out"));
  start("d", "sleep 99");
  CHECK_THAT(err(1, "sql \"UPDATE tasks SET protocol = 3\"; bg-edit $d -t 1s"),
             contains("would ignore --timeout"));
}

}  // namespace bg::test
