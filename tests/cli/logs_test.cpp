#include "tests/support/sandbox.hpp"

namespace bg::test {
namespace {

// Prints "out N" and "err N" in attempt N, and succeeds in the third.
constexpr const char* kThreeAttempts =
    R"sh( --retries 2 -c 'echo >>tries; n=$(wc -l <tries); echo out $n; echo err $n >&2; [ $n = 3 ]')sh";

constexpr const char* kHideTimes = " | sed -E 's/[-0-9]{10}T[:0-9]{8}\\.[0-9]{3}/T/g'";

}  // namespace

TEST_CASE_METHOD(Sandbox, "logs selects one attempt") {
  finish("a", kThreeAttempts);
  CHECK(out("for n in 3 1 2; do bg-logs --attempt $n $a; done | xargs") ==
        "out 3 err 3 out 1 err 1 out 2 err 2");
  CHECK(out("bg-logs --attempt 2 -n 1 $a; bg-logs --attempt 2 -f $a") == "err 2\nout 2\nerr 2");
  CHECK(out("bg-logs --attempt 2 --json $a | jq -c '[.text, .truncated, .nextOffset]'") ==
        R"(["out 2\nerr 2\n",false,24])");
  CHECK_THAT(err(1, "bg-logs --attempt 4 $a"), contains("has made 3 attempts"));
  out("rm tries");
  finish("split", std::string("--split") + kThreeAttempts);
  CHECK(out("bg-logs --attempt 2 --stderr $split; bg-logs -f --attempt 1 --stdout $split") ==
        "err 2\nout 1");
  finish("once", "--retries 2 echo once");
  CHECK(out("bg-logs --attempt 1 $once; ls $BG_HOME/output/$once.* | wc -l") == "once\n1");
}

TEST_CASE_METHOD(Sandbox, "following one attempt ends with it") {
  start("a", "--retries 1 -c 'test -e again && exec sleep 99; touch again; echo one; gate go 1'");
  CHECK(out(R"sh(printed $a one; bg-logs -f --attempt 1 $a & eventually asleep $!; release go
    wait $!; field $a status)sh") == "one\nrunning");
}

TEST_CASE_METHOD(Sandbox, "a wait for a service's output reads no earlier attempt") {
  start("a", R"sh(--restart always -c 'echo >>tries; n=$(wc -l <tries); echo start $n
    [ $n = 1 ] || gate go; echo listening $n; [ $n = 1 ] || sleep 99')sh");
  CHECK(out(R"sh(printed $a 'start 2'; exits 75 bg-wait -t 50ms --for-output listening $a
    release go; bg-wait --for-output listening $a)sh") == "listening 2");
}

TEST_CASE_METHOD(Sandbox, "attempts and times outlast a revival and a rotation") {
  start("a", R"sh(--durable --timestamps --retries 2 --rotate --max-output 1k -c 'echo >>tries
    case $(wc -l <tries) in 1) seq 999; exit 1;; 2) echo two; sleep 99;; 3) echo three;; esac')sh");
  CHECK(
      out("printed $a two; lose $a; bg-wait $a; bg-logs --attempt 2 $a; bg-logs --attempt 3 $a") ==
      "two\nthree");
  CHECK_THAT(err(0, "bg-logs --attempt 1 $a"), contains("dropped, by rotation"));
  CHECK(out(std::string("bg-logs --timestamps --since 1h $a | tail -3") + kHideTimes) ==
        "T 999\nT two\nT three");
  CHECK(out("bg-logs --timestamps $a | grep -c ^19[67] || true") == "0");
}

TEST_CASE_METHOD(Sandbox, "timestamps say when each line began, and select by that") {
  start("a", R"sh(--timestamps -c 'printf "old\nbegun"; gate go; printf " early\n1%%\rnew\n"')sh");
  out(R"sh(printed $a begun; seen=$(date +%s); later() { (($(date +%s) > seen)); }
    eventually later; date +%FT%T >between; release go; bg-wait $a)sh");
  CHECK(out("bg-logs $a") == "old\nbegun early\n1%\rnew");
  CHECK(out(std::string("bg-logs --timestamps $a") + kHideTimes) ==
        "T old\nT begun early\nT 1%\rT new");
  CHECK(out("bg-logs --timestamps $a | sort -s -k1,1 - between | cut -c25- | tr '\\n' ,  | cut "
            "-c-17") == "old,begun early,,");
  CHECK(out("bg-logs --since $(<between) $a; bg-logs -f --since $(<between) --plain $a") ==
        "1%\rnew\nnew");
  CHECK(out(std::string("bg-logs --timestamps --plain --json -n 1 $a | jq -j .text") +
            kHideTimes) == "T new");
  finish("plain", "true");
  CHECK_THAT(err(1, "bg-logs --since 1h $plain"), contains("bg-run --timestamps"));
  CHECK(out(std::string("seq 2 | bg-run -w --timestamps --each - echo >/dev/null; "
                        "bg-logs --timestamps --tag last") +
            kHideTimes) == "T 1\t1\nT 2\t2");
}

TEST_CASE_METHOD(Sandbox, "following several tasks shows a line that is being redrawn") {
  start("a", R"sh(-n bar -c 'printf "1%%\r2%%"; gate a; printf "\rdone\n"')sh");
  start("b", "-n other -c 'gate b; echo between'");
  out(R"sh(terminal 80 "bg-logs -f $a $b; sleep 99"; eventually shows '^\[bar\]   2%'
    bg-logs -f $a $b >both & eventually grep -q 2% both
    release b; eventually grep -q between both; eventually shows between; eventually shows 2%
    release a; wait $!; eventually shows done)sh");
  CHECK(out("screen | grep .") == "[other] between\n[bar]   done");
  CHECK(out("sed \"s/$a/A/; s/$b/B/\" both") == "[A] 1%\r2%\n[B] between\n[A] 2%\rdone");
}

TEST_CASE_METHOD(Sandbox, "following several tasks marks attempts, but not for a script of IDs") {
  finish("a", std::string("-n api") + kThreeAttempts);
  finish("b", "true");
  CHECK(out("NO_COLOR=1 on_terminal \"bg-logs -f $a $b\" | sed -n 2,4p") ==
        "[api]  err 1\n[api]  --- attempt 2 ---\n[api]  out 2");
  CHECK(out("bg-logs -f $a $b | cut -d' ' -f1 | uniq -c | sed \"s/$a/A/\" | xargs") == "6 [A]");
}

TEST_CASE_METHOD(Sandbox, "a log that is moved, deleted or replaced goes on at its path") {
  const auto [meddling, code, kept] = GENERATE(table<std::string, std::string, std::string>({
      {"mv $log moved", "1", "later"},
      {"mv $log moved; touch $log", "1", "later"},
      {"rm $log", "1", "later"},
      {"sed -i s/x/y/ $log", "0", "early\nlater"},
  }));
  start("a", "-c 'echo early; gate go; echo later'");
  CHECK(out("printed $a early; log=$(field $a outputPath); " + meddling +
            "; release go; bg-wait $a; exits " + code + " bg-logs $a") == kept);
  CHECK_THAT(out("cat $BG_HOME/bg.log"), contains("has been made anew"));
}

TEST_CASE_METHOD(Sandbox, "a follower goes on after the log is moved") {
  start("a", "-c 'echo early; gate go; echo later; gate end'");
  CHECK(
      out(R"sh(bg-logs -f $a >seen & eventually grep -q early seen; mv $(field $a outputPath) moved
    release go; eventually grep -q later seen; release end; wait $!; cat seen)sh") ==
      "early\nlater");
}

TEST_CASE_METHOD(Sandbox, "a large rotation is copied ahead, and keeps the right bytes") {
  start("a", "--rotate --max-output 8M -c 'seq 1150000; gate go; seq 1150001 2000000'");
  CHECK(out(R"sh(eventually test -s $BG_HOME/output/$a.next; release go; bg-wait $a
    seq 2000000 | tail -c +$(($(field $a bytesDropped) + 1)) | cmp - $BG_HOME/output/$a.output
    field $a bytesDropped; ls $BG_HOME/output | grep -c next || true)sh") == "8388608\n0");
}

TEST_CASE_METHOD(Sandbox, "a large excerpt as JSON needs little memory, and is the same") {
  finish("small", R"sh(-c 'yes "é€\"text\":\"" | head -c 300001; printf "\377\033[1m\0"')sh");
  out(R"sh(for plain in "" --plain; do
    cmp <(bg-logs --json $plain --max-bytes 1M $small) <(bg-logs --json $plain --max-bytes 1G $small)
    done)sh");
  if (sanitized()) return;  // The sanitizers reserve terabytes.
  finish("large", "-c 'yes | head -c 40M'");
  CHECK(out("(ulimit -d 30000; bg-logs --json --max-bytes 1G $large) | tail -c 22") ==
        R"(nextOffset":41943040})");
}

TEST_CASE_METHOD(Sandbox, "a task cannot change its stored input") {
  set("script", "cat; (echo changed >/dev/stdin) 2>/dev/null; exit 1");
  CHECK(out(R"sh(echo kept | exits 1 bg-run -w --retries 1 --stdin - -c "$script"
    exits 1 bg-run -w --rerun last; seq 2 >items
    echo kept | exits 1 bg-run -w --each items -j 1 --stdin - -c "$script")sh") ==
        "kept\nkept\nkept\nkept\nkept\nkept");
}

TEST_CASE_METHOD(Sandbox, "a nested task's use is not its parent's") {
  start("outer", R"sh(-c 'bg-run python3 -c "bytearray(b\"x\" * 256_000_000)" >inner; gate go')sh");
  CHECK(out(R"sh(eventually test -s inner; bg-wait $(<inner); pid=$(field $(<inner) supervisorPid)
    eventually test ! -e /proc/$pid; release go; bg-wait $outer
    echo $(($(field $(<inner) maxRssKib) > 240000)) $(($(field $outer maxRssKib) > 240000)))sh") ==
        "1 0");
}

TEST_CASE_METHOD(Sandbox, "a long held backlog is few locks, and no other reader's") {
  finish("a", "true");
  CHECK(
      out(R"sh(columns=$(sql "SELECT group_concat('\"' || name || '\"') FROM pragma_table_info('tasks')
      WHERE name NOT IN ('seq', 'id', 'end_order')")
    sql "INSERT INTO tasks (id, end_order, $columns) SELECT printf('b%08x', value * 99), value * 2,
      $columns FROM tasks, generate_series(1, 999) WHERE tasks.id = '$a'"
    lines() { [[ $(wc -l <$1) == $2 ]]; }
    bg-inbox --follow --hold >held & holder=$!; eventually lines held 1000
    echo $(($(grep -c " $holder " /proc/locks) < 300)); bg-inbox
    bg-inbox --follow --hold >second & eventually asleep $!
    kill $holder; eventually lines second 1000)sh") == "1");
}

TEST_CASE_METHOD(Sandbox, "a peeking follower sees a task that takes a cleaned one's place") {
  finish("a", "true");
  out(R"sh(bg-inbox --follow --peek >seen & eventually grep -q $a seen; kill -STOP $!
    bg-inbox --ack $a; bg-clean $a; b=$(bg-run true); ended $b; kill -CONT $!
    eventually grep -q $b seen)sh");
}

}  // namespace bg::test
