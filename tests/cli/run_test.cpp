#include "tests/support/sandbox.hpp"

namespace bg::test {

TEST_CASE_METHOD(Sandbox, "run records the task, its output in order and its outcome") {
  const std::string id =
      finish("a", "-n demo --description why -c 'echo out; echo err >&2; echo more'");
  CHECK(out("bg-logs $a") == "out\nerr\nmore");
  CHECK(out("field $a name description status phase reason exitCode error bytesWritten attempt "
            "owner") == "demo why completed null exited 0 null 13 1 default");
  CHECK(out("field $a outputPath cwd") == home() + "/output/" + id + ".output " + work());
  CHECK(out("field $a argv") == R"(["/bin/sh","-c","echo out; echo err >&2; echo more"])");
  CHECK(out("sql 'SELECT create_time <= start_time AND start_time <= end_time FROM tasks'") == "1");
}

TEST_CASE_METHOD(Sandbox, "run passes arguments exactly, and its command can be pasted") {
  finish("a",
         R"sh(printf '<%s>' 'a b' '' "it's" 'x;y' '$HOME' $'\xff' '[a,b]' -- --wait ++ $'1\n2')sh");
  const std::string expected = "<a b><><it's><x;y><$HOME><\xff><[a,b]><--><--wait><++><1\n2>";
  CHECK(out("bg-logs $a") == expected);
  CHECK(out(R"sh(eval "$(bg-status --field command $a)")sh") == expected);
  CHECK(out("bg-status --json $a | jq -r '.tasks[0].argv[7]'") == "\uFFFD");
}

TEST_CASE_METHOD(Sandbox, "run reads options as they are typed") {
  CHECK(out("bg-run -w --name= echo -n hi") == "hi");
  CHECK(out("bg-run -wn-x -t'1 MIN' -- echo -w; field last name timeoutSeconds") == "-w\n-x 60");
  CHECK(out("bg-run -w --no-notify --notify --name=a=b true; field last name notifyOnCompletion") ==
        "a=b true");
  CHECK(out("bg-run -w --shell /bin/bash -c '[[ 1 ]] && echo $0'") == "/bin/bash");
  CHECK(out("bg-run -w -e 'A=[1,2]' -e B= -c 'echo $A ${B-unset}'") == "[1,2]");
}

TEST_CASE_METHOD(Sandbox, "run returns at once inside a command substitution") {
  CHECK(out("x=$(bg-run sleep 99 7>&1); field $x status phase") == "running active");
}

TEST_CASE_METHOD(Sandbox, "run gives the caller's environment and nothing else of the caller") {
  CHECK(out(R"sh(mkdir sub; umask 027; ulimit -n 300
    X=1 bg-run -w -C sub -e Y=2 -c 'echo $X $Y ${PWD##*/} $(umask) $(ulimit -n); readlink /proc/self/fd/0')sh") ==
        "1 2 sub 0027 300\n/dev/null");
  CHECK(out("bg-run -w -c 'ls /proc/$$/fd' 7</dev/null 9</dev/null") == "0\n1\n2");
  CHECK(out("env --ignore-signal --block-signal bg-run -w grep -E '^Sig(Blk|Ign)' "
            "/proc/self/status") == "SigBlk:\t0000000000000000\nSigIgn:\t0000000000000000");
  const std::string id = finish("a", "-c 'echo $BG_TASK_ID $BG_HOME; : >$BG_RESULT_FILE'");
  CHECK(out("bg-logs $a") == id + ' ' + home());
  CHECK(out("mkdir tools; echo 'echo found' >tools/mine; chmod +x tools/mine; bg-run -w -e "
            "PATH=tools mine") == "found");
  CHECK(out("bg-run -w echo closed <&- 2>&-") == "closed");
}

TEST_CASE_METHOD(Sandbox, "run records a program that cannot start") {
  const Result missing = sh("bg-run no-such-program");
  CHECK(missing.code == 127);
  CHECK(missing.out == out("bg-status --ids") + '\n');
  CHECK(missing.err == "bg-run: Cannot run no-such-program: command not found\n");
  CHECK(out("field last status reason pid") == "failed start_failed null");
  CHECK(code("bg-wait last") == 127);
  CHECK_THAT(err(126, "touch plain; bg-run ./plain"), contains("Permission denied"));
  CHECK(code("bg-wait last") == 126);
  CHECK_THAT(err(127, "bg-run 'make test'"), contains("bg-run -c 'make test'"));
  CHECK(
      out(R"sh(hint=$(exits 127 bg-run A=1 printf %s: 'a b' 2>&1 | sed -n 's/.*use: bg-run//p'); eval "bg-run -w $hint")sh") ==
      "a b:");
  CHECK(code("bg-run -w no-such-program") == 127);
  out(R"sh(printf '#!/bin/sh\r\ntrue\r\n' >crlf; echo '#!/no/python' >old; chmod +x crlf old)sh");
  CHECK_THAT(err(127, "bg-run ./crlf"), contains("/bin/sh") && contains("Windows line ends"));
  CHECK_THAT(err(127, "PATH=$PWD:$PATH bg-run old"), contains("interpreter, /no/python, was not"));
}

TEST_CASE_METHOD(Sandbox, "run refuses bad usage, and starts nothing") {
  for (const char* empty : {"", "-c ''", "-c ' '", "''", "--"}) {
    CHECK(err(125, std::string("bg-run ") + empty)
              .ends_with("bg-run: Background command is empty\n"));
  }
  CHECK_THAT(err(125, "bg-run --bogus true"), contains("Unknown option --bogus"));
  CHECK_THAT(err(125, "bg-run -t soon true"), contains("--timeout: 'soon' is not a duration"));
  CHECK_THAT(err(125, "bg-run -t"), contains("-t needs a value"));
  CHECK_THAT(err(125, "bg-run -c echo hello"), contains("quotes"));
  CHECK_THAT(err(125, "bg-run -C nowhere true"), contains("nowhere: No such file"));
  CHECK_THAT(err(125, "bg-run -e novalue true"), contains("KEY=VALUE"));
  CHECK_THAT(err(125, "bg-run -j 2 true"), contains("--queue"));
  CHECK_THAT(err(125, "bg-run -n $(printf %01025d 0) true"), contains("name has 1025 bytes"));
  CHECK_THAT(err(125, "bg-run --description $(printf %065537d 0) true"), contains("64 KiB"));
  CHECK(code("test -e $BG_HOME") == 1);
}

TEST_CASE_METHOD(Sandbox, "run tells a signal from a timeout") {
  CHECK(code("bg-run -w -c 'kill -SEGV $$'") == 139);
  CHECK(out("field last status reason signal exitCode") == "failed signaled SIGSEGV null");
  CHECK(code("bg-run -w -t 1s sleep 99") == 124);
  CHECK(out("field last status reason error") == "failed timeout Timed out after 1s");
}

TEST_CASE_METHOD(Sandbox, "run leaves no process after a timeout") {
  start("a", R"sh(--grace 50ms -c 'trap "" TERM; setsid sleep 99 & echo $$ $! >pids; wait')sh");
  CHECK(code("eventually test -s pids; bg-edit $a -t 1ms; bg-wait $a") == 124);
  CHECK(out("wc -w <pids; survivors $(cat pids)") == "2");
}

TEST_CASE_METHOD(Sandbox,
                 "run keeps a task whose child holds its output, and leaves a daemon alone") {
  start("a", "-c 'sleep 99 & echo $! >child'");
  CHECK(out("eventually is $a phase draining; field $a status") == "running");
  CHECK_THAT(out("bg-status"), contains("running (draining)"));
  CHECK(out("bg-kill $a; field $a status; survivors $(cat child)") == "killed");

  CHECK(code("bg-run -w -c 'setsid sleep 99 >/dev/null 2>&1 & echo $! >daemon'") == 0);
  CHECK(code("eventually not alive $(field last supervisorPid); alive $(cat daemon)") == 0);
}

TEST_CASE_METHOD(Sandbox, "run outlives its terminal") {
  out(R"sh(terminal 80 'bg-run -c "gate go; echo survived"; sleep 99'
    eventually shows 'at the end'
    pane=$(tmux -S $SANDBOX/tmux display -p '#{pane_pid}')
    tmux -S $SANDBOX/tmux kill-server; eventually not alive $pane; release go)sh");
  CHECK(out("bg-wait last; bg-logs last") == "survived");
}

TEST_CASE_METHOD(Sandbox, "run with wait streams, and detaches on Ctrl-C") {
  CHECK(out(R"sh(bg-run -w -c 'echo first; gate go; echo second' >out 2>err &
    eventually grep -q first out; kill -INT $!; exits 130 wait $!; field last status)sh") ==
        "running");
  CHECK(out("head -1 err") == out("bg-status --ids"));
  CHECK_THAT(out("cat err"), contains("keeps running"));
  CHECK(out("release go; bg-wait last; bg-logs last") == "first\nsecond");
  CHECK(out("exits 141 bg-run -w -c 'echo one; gate never' | head -1; field last status") ==
        "one\nrunning");
  CHECK(out("bg-run -w --json echo hi | jq -r .task.status") == "completed");
}

TEST_CASE_METHOD(Sandbox, "run starts an independent task from inside a task") {
  start("outer", "-c 'bg-run gate inner >inner; echo started; sleep 99'");
  CHECK(out("printed $outer started; bg-kill $outer; field $(cat inner) status") == "running");
  start("outer", "-c 'bg-run gate second >second; echo started; sleep 99'");
  CHECK(out("printed $outer started; lose $outer; field $outer reason") == "lost");
  CHECK(code("release inner second; bg-wait $(cat inner second)") == 0);
}

TEST_CASE_METHOD(Sandbox, "run names the task when it cannot print the id") {
  const std::string message = err(125, "bg-run true >/dev/full");
  CHECK_THAT(message, contains("No space left") && contains(out("bg-status --ids")));
}

TEST_CASE_METHOD(Sandbox, "an idle task wakes nothing, and nothing stays after it") {
  start("a", "gate go");
  CHECK(
      out(R"sh(bg-wait $a & waiter=$!; bg-logs -f $a & follower=$!; bg-inbox --follow >inbox & inbox=$!
    idle="$(field $a supervisorPid) $waiter $follower $inbox"
    for pid in $idle; do eventually asleep $pid; done
    counts() { for pid in $idle; do switches $pid; done; }
    quiet() { before=$(counts); sleep 1.2; [[ $(counts) == "$before" ]]; }
    eventually quiet; ls $BG_HOME/run | grep -cx $a
    release go; wait $waiter; wait $follower; eventually not alive ${idle%% *}; ls $BG_HOME/run)sh") ==
      "1");
}

TEST_CASE_METHOD(Sandbox, "a command works through a user's link of another name") {
  start("a", "sleep 99");
  CHECK(out("ln -s $BIN/bg-kill stop; ./stop $a >/dev/null; field $a status") == "killed");
}

TEST_CASE_METHOD(Sandbox, "a supervisor refuses an assignment of any other protocol") {
  set("protocol", GENERATE("protocol=9999", "protocol=3", "home=none"));
  set("launcher", R"py(import socket, struct, subprocess, sys
ours, theirs = socket.socketpair()
subprocess.Popen(["bg-supervisor", "b00000001"], stdin=theirs)
fields = sys.argv[1].encode() + b"\0task=b00000001\0"
ours.sendall(struct.pack("I", len(fields)) + fields)
print(ours.recv(4096)[4:].split(b"\0")[0].decode()))py");
  CHECK_THAT(out("python3 -c \"$launcher\" $protocol"), contains("different releases. Restart"));
}

}  // namespace bg::test
