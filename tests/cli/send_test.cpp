#include "tests/cli/mcp_client.hpp"

namespace bg::test {

TEST_CASE_METHOD(Sandbox, "send passes lines, bytes and the end of input through a pipe") {
  start("a", "-i -c 'cat >got; echo over; gate go'");
  out(R"sh(head -c 1000000 /dev/urandom >noise
    bg-send $a two  words; bg-send $a ''; bg-send $a -n -- -x; bg-send $a - <noise
    printf last | bg-send $a - --line --eof; printed $a over
    { printf 'two words\n\n-x'; cat noise; echo last; } | cmp - got)sh");
  CHECK_THAT(err(1, "bg-send $a more"), contains("its input has been ended"));
  CHECK(out("release go; bg-wait $a; field $a interactive; find $BG_HOME -type s") == "true");
}

TEST_CASE_METHOD(Sandbox, "send names each cause of a refusal") {
  start("plain", "sleep 99");
  start("pipe", "-i -c 'exec <&-; echo closed; sleep 99'");
  start("pty", "-i --pty -c 'wc -c'");
  finish("over", "-i true");
  CHECK_THAT(err(1, "bg-send $plain x"), contains("not interactive"));
  CHECK_THAT(err(1, "bg-run -n twin -i cat; bg-run -n twin -i cat; bg-send twin x"),
             contains("twin"));
  CHECK_THAT(err(1, "bg-send $over x"), contains("has ended"));
  CHECK_THAT(err(1, "printed $pipe closed; bg-send $pipe x"), contains("closed its input"));
  CHECK_THAT(err(1, "bg-send $pipe --key C-c"), contains("no terminal"));
  CHECK_THAT(err(2, "bg-send $pty"), contains("nothing to send"));
  CHECK_THAT(err(2, "bg-send $pty text --key Bogus"), contains("'Bogus' is not a key"));
  CHECK_THAT(err(1, "bg-send $pty $(printf 'x%.0s' {1..5000})"), contains("4095 bytes"));
  CHECK(out("bg-send $pty -n abc --eof; bg-wait $pty; bg-logs --screen $pty") == "abc3");
  CHECK_THAT(err(1, "bg-logs --screen $pipe"), contains("-i --pty"));
  CHECK_THAT(err(2, "bg-logs --screen -f $pty"), contains("--screen"));
  for (const std::string option : {"--each", "--slurm", "--stdin", "--split"}) {
    const std::string value = option == "--each" || option == "--stdin" ? " /dev/null" : "";
    CHECK_THAT(err(125, "bg-run -i --pty " + option + value + " cat"),
               contains("--interactive") && contains(option));
  }
}

TEST_CASE_METHOD(Sandbox, "send takes no word out of the middle of its text") {
  start("a", "-i cat");
  CHECK_THAT(err(2, "bg-send $a head -n 5"), contains("inside the text"));
  CHECK_THAT(err(2, "bg-send $a git checkout -- file"), contains("inside the text"));
  CHECK(out("bg-send $a -- head -n 5; bg-send $a -- git checkout -- file;"
            " bg-send $a -n two words --eof; bg-wait $a; bg-logs $a") ==
        "head -n 5\ngit checkout -- file\ntwo words");
}

TEST_CASE_METHOD(Sandbox, "send gives up on a task that does not read, or does not start") {
  set("mode", GENERATE("", "--pty"));
  start("a", "-i $mode -c 'gate go; exec cat >got'");
  CHECK_THAT(err(124, "seq 50000 >lines; bg-send $a 0; bg-send -t 1.5 $a - <lines"),
             contains("read nothing for 1.5s") && contains("bytes were sent"));
  CHECK(out("release go; bg-send $a --eof end; bg-wait $a; tail -1 got | tr -d 0-9") == "end");
  start("b", "-i $mode --hold -c 'head -1 >got'");
  CHECK_THAT(err(124, "bg-send -t 0.1 $b early"), contains("has not started"));
  CHECK(out(R"sh(bg-send $b patient & sender=$!; eventually asleep $sender
    bg-edit $b --release; wait $sender; bg-wait $b; cat got)sh") == "patient");
  start("c", "-i $mode --hold --on-complete 'gate hook' cat");
  CHECK_THAT(out(R"sh(exits 1 bg-send -t none $c x 2>&1 & sender=$!
    bg-kill $c >/dev/null 2>&1; wait $sender)sh"),
             contains("has ended"));
}

TEST_CASE_METHOD(Sandbox, "lines of any length from several senders stay whole and in order") {
  const auto [mode, width] = GENERATE(table<std::string, int>(
      {{"", 200}, {"", 20000}, {"--pty", 200}, {"--pty -e MODES=-icanon", 20000}}));
  INFO(mode << ' ' << width);
  set("width", std::to_string(width));
  start("a", "-i " + mode + " -c 'test -t 0 && stty -echo $MODES; echo up; exec cat >got'");
  out(R"sh(printed $a up; pad=$(printf "%${width}s" | tr ' ' x)
    for who in p q r; do seq -f "$who %g $pad" $((1000000 / width)) >$who; done
    bg-send $a - <p & first=$!
    dd if=q bs=777 status=none | bg-send $a - & second=$!
    head -c -1 r | bg-send $a - --line; wait $first; wait $second
    eventually eval '(($(wc -l <got) == $(cat p q r | wc -l)))'
    for who in p q r; do grep ^$who got | cmp - $who; done)sh");
}

TEST_CASE_METHOD(Sandbox, "a sender in the middle of a line keeps others waiting, but not Ctrl-C") {
  start("a", "-i --pty -c 'exec cat >got'");
  out(R"sh({ printf one; gate go; echo two; printf three; gate end; } | bg-send $a - >/dev/null 2>&1 &
    eventually grep -q one $(field $a outputPath))sh");
  CHECK_THAT(err(124, "bg-send -t 2 $a early"), contains("another sender's line"));
  out("release go; eventually grep -q three $(field $a outputPath); eventually test -s got");
  CHECK(out("bg-send $a -k C-c; ended $a; release end; cat got; field $a signal") ==
        "onetwo\nSIGINT");
}

TEST_CASE_METHOD(Sandbox, "a sender that gives up leaves no half of a line") {
  set("mode", GENERATE("", "--pty"));
  start("a", "-i $mode -c 'gate go; exec cat >got'");
  CHECK(out(R"sh(seq -f %0200g 5000 >lines; bg-send $a $(head -1 lines)
    exits 124 bg-send -t 1.5 $a - <lines
    exits 124 bg-send -t 0.1 $a $(printf %04000d 0); release go; bg-send $a --eof end; bg-wait $a
    grep -vxE '[0-9]{200}|0{4000}' got)sh") == "end");
}

TEST_CASE_METHOD(Sandbox, "a line is pasted as tmux pastes it, where the program asks for that") {
  out(R"sh(echo 'stty raw -echo; printf "\033[?2004hup\r\n"; exec cat >$1' >prompt)sh");
  start("a", "-i --pty sh prompt got");
  out(R"sh(printed $a up; terminal 80 'sh prompt wanted'; eventually shows up
    printf 'short é' >short; seq 3000 >long
    for text in short long; do
      tmux -S $SANDBOX/tmux load-buffer $text \; paste-buffer -pr; keys Enter
    done
    keys -l typed; keys Enter Escape x Enter
    bg-send $a short é; bg-send $a - --line <long
    bg-send $a -n typed; bg-send $a ''; bg-send $a $'\ex'
    eventually eval 'grep -q typed got && cmp got wanted')sh");
  CHECK(out("head -c 21 got") == "\033[200~short é\033[201~\r");
}

TEST_CASE_METHOD(Sandbox, "a shell's command gets the next line without brackets") {
  start("a", "-i --pty bash --norc");
  CHECK(out(R"sh(eventually grep -qF '[?2004h' $(field $a outputPath)
    bg-send $a 'sed s/^/got:/'; eventually grep -qF '[?2004l' $(field $a outputPath)
    bg-send $a plain; printed $a got:plain; grep -c 'got:plain' $(field $a outputPath))sh") == "1");
}

TEST_CASE_METHOD(Sandbox, "the death of bg-terminal ends no input, and a real end stays") {
  set("mode", GENERATE("", "--pty"));
  set("signal", GENERATE("KILL", "USR1"));
  start("a", "-i $mode -c 'cat >got; echo over; gate go'");
  const std::string kill = R"sh(server=$(pgrep -P $(field $a supervisorPid) -x bg-terminal)
    kill -$signal $server; eventually not alive $server; )sh";
  out("bg-send $a one; " + kill + "bg-send $a two; " + kill + "bg-send $a three --eof");
  CHECK(out("printed $a over; cat got") == "one\ntwo\nthree");
  out(kill + R"sh(test -n "$mode" || exits 1 bg-send $a more; release go; bg-wait $a)sh");
}

TEST_CASE_METHOD(Sandbox, "no output is lost with bg-terminal, whenever that dies") {
  // On one line, since a screen that scrolls is slow to answer in a flood.
  start("a", R"sh(-i --pty -c 'stty -opost; seq 3000000 | tr "\n" "\r" | tee sent; gate go')sh");
  out(R"sh(supervisor=$(field $a supervisorPid)
    for round in {1..6}; do
      eventually pgrep -P $supervisor -x bg-terminal; server=$(pgrep -P $supervisor -x bg-terminal)
      eventually bg-logs --screen $a; kill -KILL $server; eventually test ! -e /proc/$server
    done
    bg-kill $a >/dev/null; test -s $(field $a outputPath)
    cmp -n $(stat -c %s sent) sent $(field $a outputPath))sh");
  start("b", "-i --pty -c 'stty -opost; echo up; gate last; seq 2000'");
  CHECK(
      out(R"sh(printed $b up; server=$(pgrep -P $(field $b supervisorPid) -x bg-terminal); kill -STOP $server
    release last; printed $b ^2000; kill -KILL $server; bg-wait $b
    bg-logs $b | cmp - <(echo up; seq 2000))sh")
          .empty());
}

TEST_CASE_METHOD(Sandbox, "send answers a prompt on /dev/tty, and the answer is stored nowhere") {
  set("BG_HOME", home() + '/' + std::string(200, 'x'));  // Longer than a socket's address.
  start("a", R"sh(-i --pty --durable python3 -c 'import getpass, os
os.close(0); print("length", len(getpass.getpass())); getpass.getpass("Again:")' )sh");
  out("eventually grep -q Password $(field $a outputPath); echo hunter2 | bg-send $a -");
  CHECK(out("printed $a 'length 7$'; stat -c %a $BG_HOME/output/$a.socket") == "700");
  CHECK(out("bg-kill $a >/dev/null; exits 1 grep -rla hunter2 $BG_HOME").empty());
}

TEST_CASE_METHOD(Sandbox, "send presses keys as the terminal's modes have them") {
  start("a", R"sh(-i --pty -c 'stty raw -echo; echo one; head -c 17 >got
    printf "\033[?1htwo\n"; head -c 3 >>got; stty sane; echo three; exec sleep 99')sh");
  out("printed $a one; bg-send $a -k Up -k ctrl+A -k M-x -k é -k f5 -k S-Tab -k Space");
  out("printed $a two; bg-send $a -k up; printed $a three; bg-send $a -k C-c; ended $a");
  CHECK(out("cat got") == "\033[A\001\033xé\033[15~\033[Z \033OA");
  CHECK(out("field $a signal") == "SIGINT");
}

TEST_CASE_METHOD(Sandbox, "an interactive task takes input in every attempt, also once revived") {
  set("mode", GENERATE("", "--pty"));
  start("a", "-i $mode --durable --retries 2 -c 'read word; echo got $word; test $word = three'");
  out("bg-send $a one; eventually is $a attempt 2; power_cut");
  CHECK_THAT(err(1, "bg-send $a two"), contains("bg-resume"));
  CHECK(out("bg-resume >/dev/null; bg-send $a three; bg-wait $a; bg-logs --plain $a | grep got") ==
        "got one\ngot three");
  start("b", "--hold cat");
  CHECK(out("bg-edit $b -i $mode --release; eventually bg-send $b --eof; bg-wait $b").empty());
}

TEST_CASE_METHOD(Sandbox, "an interactive service is ready at its prompt, after each restart") {
  start("a", "-i --pty --restart always --ready '^>>>' python3 -q");
  out("bg-wait --ready $a; bg-send $a --eof; eventually is $a attempt 2; bg-wait --ready $a");
  out("bg-restart $a; eventually is $a attempt 3; bg-wait --ready $a; bg-send $a '6 * 7'");
  CHECK(out("printed $a '^42$'; bg-kill $a >/dev/null; bg-logs --screen $a | head -2") ==
        ">>> 6 * 7\n42");
}

TEST_CASE_METHOD(Sandbox, "an interactive task leaves no process, and keeps its last words") {
  set("mode", GENERATE("", "--pty"));
  const std::string script = R"sh(-i $mode -c 'trap "" HUP; trap "seq 20000; exit" TERM
    setsid sleep 99 & echo $$ $! >pids; echo up; wait')sh";
  const std::string note =
      "printed $a up; pgrep -P $(field $a supervisorPid) -x bg-terminal >>pids; ";
  start("a", script);
  CHECK(out(note + "bg-kill $a >/dev/null; bg-logs --plain -n 1 $a") == "20000");
  out("for pid in $(<pids); do eventually not alive $pid; done");
  start("a", script);
  CHECK(out(note + "lose $a; field $a reason") == "lost");
  out("for pid in $(<pids); do eventually not alive $pid; done");
}

TEST_CASE_METHOD(Sandbox, "a task and its output outlast whatever the output does to the screen") {
  out(R"sh(python3 -c 'import random, sys; random.seed(1)
sys.stdout.buffer.write(b"\033[" + b"1;" * 999 + b"m\033[5b" + random.randbytes(200000))' >noise)sh");
  start(
      "a",
      R"sh(-i --pty -c 'stty -opost -echo; cat noise; gate go; printf "\030\033\\\\\033cwell"; gate end')sh");
  out("eventually cmp noise $(field $a outputPath); bg-logs --screen $a >/dev/null || true");
  out(R"sh(server=$(pgrep -P $(field $a supervisorPid) -x bg-terminal); kill -KILL $server
    eventually not alive $server; release go; eventually grep -qa well $(field $a outputPath))sh");
  CHECK(out("bg-logs --screen $a; release end; bg-wait $a") == "well");
}

TEST_CASE_METHOD(Sandbox, "a pager under plain --pty does not wait for a key") {
  out(R"sh(seq 100 >lines; git init -q .; git config core.pager less
    git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -F lines)sh");
  set("command", GENERATE("git log", "less lines", "cat lines | less"));
  CHECK(out("bg-run -w -t 20 --pty -c \"$command\" >/dev/null; bg-logs --plain last | grep -cE '^ "
            "*[0-9]+$'") == "100");
}

TEST_CASE_METHOD(Sandbox,
                 "a person whose input serves only once gets a hint, and a script does not") {
  CHECK_THAT(out("on_terminal 'echo x | bg-run -w --retries 1 wc -c'"), contains("add --stdin -"));
  CHECK_THAT(out("on_terminal 'echo x | bg-run -w --retries 1 --stdin - wc -c'"),
             !contains("bg-run:"));
  CHECK_THAT(out("mkfifo live; on_terminal 'bg-run --stdin live cat'"), contains("use -i"));
  CHECK(out("echo x | { bg-run --retries 1 true 2>&1 >/dev/null; cat; }") == "x");
}

TEST_CASE_METHOD(Mcp, "mcp drives an interactive task") {
  talk(R"(brief bg_run '{"command":"python3 -q","interactive":true}')");
  talk(R"sh(shown() { brief bg_logs '{"taskId":"last","screen":true}' | grep -x -- "$1"; }
    eventually shown '>>>'; brief bg_send '{"taskId":"last","text":"6 * 7"}'; eventually shown 42
    brief bg_send '{"taskId":"last","text":"1","keys":["+","2","Enter"]}'; eventually shown 3
    brief bg_send '{"taskId":"last","eof":true}'; bg-wait last; shown 42)sh");
  CHECK_THAT(refusal("bg_send", R"({"taskId":"last","text":"x"})"), contains("has ended"));
  CHECK_THAT(refusal("bg_send", R"({"taskId":"last"})"), contains("Give text"));
  CHECK_THAT(refusal("bg_run", R"({"command":"cat","interactive":true,"each":["a"]})"),
             contains("each"));
}

TEST_CASE_METHOD(Sandbox, "a screen draws lines right after a character that is not ASCII") {
  finish("a", R"sh(-i --pty printf '\033(0éqqx\033(Bq')sh");
  CHECK(out("bg-logs --screen $a") == "é──│q");
}

}  // namespace bg::test
