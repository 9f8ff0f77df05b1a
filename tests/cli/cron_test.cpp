#include "tests/support/sandbox.hpp"

namespace bg::test {

TEST_CASE_METHOD(Sandbox, "bg-run --at starts a task when the wall clock shows that time") {
  out("due=$(($(date +%s) + 6)); echo $due >due; bg-run -n a --at @$due true;"
      "echo x | bg-run -n each --at @$due --each - true; bg-wait a each");
  CHECK(out("sql \"SELECT count(*) FROM tasks WHERE start_time >= $(<due)000\"") == "2");
  CHECK(out("id=$(bg-run --rerun a); bg-wait $id; field $id notBefore") == "null");
  CHECK_THAT(err(125, "bg-run --at 2020-01-01 true"), contains("has passed"));
  CHECK_THAT(err(125, "bg-run --at 2h true"), contains("--delay"));
  CHECK(code("bg-run --at 9:00 --delay 1 true") == 125);
}

TEST_CASE_METHOD(Sandbox,
                 "bg-run --at keeps to the wall clock through an edit, a revival and a rerun") {
  // The kernel fires an absolute timer on CLOCK_REALTIME after a sleep or a change of the clock.
  const std::string helpers = R"sh(
    timer() { grep -sh -e ^clockid -e ^settime /proc/$(field a supervisorPid)/fdinfo/* | xargs; }
    on_wall_clock() { [[ $(timer) == 'clockid: 0 settime flags: 01' ]]; }
    due=$(date -d 'tomorrow 9:00' +%s)000
  )sh";
  start("a", "-n a --durable --delay 1h true");
  out(helpers + R"sh(not on_wall_clock
    bg-edit a --at 'tomorrow 9:00'; eventually on_wall_clock; bg-edit a -t 5; is a notBefore $due
    lose $a; bg-resume; eventually on_wall_clock; is a notBefore $due
    bg-kill a; bg-restart a; eventually on_wall_clock; is a notBefore $due
    bg-edit a --delay 0; bg-wait a)sh");
}

TEST_CASE_METHOD(Sandbox, "bg-run --on-failure takes the notification of a failed task only") {
  set("hook", R"(echo "$BG_TASK_STATUS: $BG_ERROR" >>failures)");
  finish("good", "--on-failure \"$hook\" true");
  start("killed", "--on-failure \"$hook\" sleep 99");
  CHECK(out("bg-kill $killed; bg-inbox --json | jq -r .task.status") == "completed\nkilled");
  CHECK(out("bg-run -w --on-failure \"$hook\" true; field last notified") == "true");
  out("bg-run -n both --on-failure \"$hook\" --on-complete 'echo \"[$BG_ERROR]\" >>ends' true;"
      "eventually is both notified true; test ! -e failures");
  CHECK(
      out("exits 3 bg-run -w -n bad --retries 1 --on-failure \"$hook\" --on-complete 'echo >>ends'"
          " -c 'exit 3'; eventually is bad notified true; cat failures ends") ==
      "failed: Exited with code 3\n[]");
  CHECK(out("sql \"SELECT error FROM task_summary WHERE name = 'bad'\"") == "Exited with code 3");
  CHECK_THAT(err(125, "bg-run --no-notify --on-failure true true"), contains("--no-notify"));
}

TEST_CASE_METHOD(Sandbox, "neither a wait nor an inbox takes a failure from its hook") {
  CHECK(out("exits 1 bg-run -w --on-failure 'gate go' false; bg-inbox; field last notified") ==
        "false");
  out("release go; eventually is last notified true");
}

TEST_CASE_METHOD(Sandbox, "a lost task runs --on-failure if it is durable, and else says why not") {
  set("hook", R"(echo "$BG_ERROR" >>failures)");
  start("a", "--durable --on-failure \"$hook\" sleep 99");
  start("b", "--on-failure \"$hook\" sleep 99");
  start("c", "--durable --hold --on-failure \"$hook\" true");
  out("power_cut; exits 1 bg-wait $a; eventually is $a notified true; bg-kill $c");
  CHECK(out("cut -d '(' -f 1 failures") == "Lost: its supervisor ");
  CHECK_THAT(out("field $b deliveryError"), contains("--on-failure script was not run"));
  CHECK(out("field $c status deliveryError") == "killed null");
}

TEST_CASE_METHOD(Sandbox, "bg-run --key waits out a task that is stopping") {
  set("script", "trap 'gate go; exit' TERM; echo up; gate never & wait");
  set("stop", GENERATE("bg-kill", "bg-edit -t 1ms"));
  start("a", "--key k --grace 1m -c \"$script\"");
  out(R"sh(printed $a up; $stop $a >/dev/null 2>&1 &
    eventually is $a phase stopping
    bg-run --key k sleep 99 >new & launcher=$!
    eventually asleep $launcher; test ! -s new; release go; wait $launcher
    [[ $(<new) != $a ]]; is $(<new) phase active)sh");
  CHECK_THAT(out("on_terminal 'bg-run --key k true'"), contains("Nothing was started"));
}

TEST_CASE_METHOD(Sandbox, "a task and its hook find the bg tools on a PATH that lacks them") {
  CHECK(out("PATH=/usr/bin:/bin $BIN/bg-run -w --on-complete 'bg-status --ids >hooked'"
            " -c 'bg-report -m hi; echo $PATH'") == out("echo /usr/bin:/bin:$(realpath $BIN)"));
  out("eventually test -s hooked; env -u PATH $BIN/bg-run -w -c 'bg-report -m hi; ls'");
  CHECK(out("bg-run -w printenv PATH") == out("printenv PATH"));
}

TEST_CASE_METHOD(Sandbox, "bg-clean --keep leaves the newest that match, quietly if asked") {
  out("for n in 1 2 3 4; do bg-run -w -n $n --owner cron true; done; bg-run -w -n other true;"
      "bg-run -n live --owner cron sleep 99");
  const std::string names = "; bg-status --all --field name | xargs";
  CHECK(out("bg-clean --keep 1 --older-than 1h" + names) == "live other 4 3 2 1");
  CHECK(out("bg-clean --quiet --keep 2 --owner cron 2>&1" + names) == "live other 4 3");
  CHECK_THAT(err(1, "bg-clean --quiet live --owner cron"), contains("is running"));
}

}  // namespace bg::test
