#include "tests/support/sandbox.hpp"

namespace bg::test {

TEST_CASE_METHOD(Sandbox, "the four delivery modes do what the receipt says") {
  const auto receipt = [&](const std::string& flags) {
    std::string text = out("on_terminal 'bg-run " + flags + " true'");
    out("ended $(bg-status --ids last)");
    return text;
  };
  CHECK_THAT(receipt("--no-notify"), contains("no notification"));
  CHECK(out("field last notifyOnCompletion triggerOnCompletion") == "false true");
  CHECK_THAT(receipt("--no-notify --no-trigger"), contains("no notification"));
  CHECK(out("bg-inbox; field last notified") == "false");

  CHECK_THAT(receipt("-n quiet --no-trigger --on-complete \"touch ran\""),
             contains("wakes nobody"));
  CHECK(code("bg-inbox --wait -t 100ms") == 75);
  CHECK_THAT(receipt("-n loud"),
             contains("wakes bg-inbox --wait") && contains(home() + "/output/"));
  CHECK(out("bg-inbox --wait --json | jq -c '[.type, .task.name, .trigger]'") ==
        "[\"background-task-notification\",\"quiet\",false]\n[\"background-task-notification\","
        "\"loud\",true]");
  CHECK(out("bg-inbox; ls; field last notified") == "true");
  CHECK(err(0, "bg-run true").empty());
}

TEST_CASE_METHOD(Sandbox, "the payload has the agreed elements") {
  const std::string id = finish("a", "-n 'unit tests' -c 'exit 2'");
  CHECK(out("bg-inbox --peek --xml | sed -E 's/after [0-9.]+m?s/after T/; /guidance/d'") ==
        "<background-task-notification>\n  <task-id>" + id +
            "</task-id>\n  <task-name>unit tests</task-name>\n  <status>failed</status>\n"
            "  <exit-code>2</exit-code>\n  <error>Exited with code 2</error>\n  <output-file>" +
            home() + "/output/" + id +
            ".output</output-file>\n"
            "  <summary>\"unit tests\" failed after T (Exited with code 2).</summary>\n"
            "</background-task-notification>");
  CHECK(out("bg-inbox --peek --json | jq -r .content") == out("bg-inbox --peek --xml"));
  out("bg-inbox");
  finish("b", "-c 'kill -HUP $$'");
  CHECK_THAT(out("bg-inbox --xml"), !contains("exit-code") && contains("bg_status"));
}

TEST_CASE_METHOD(Sandbox, "a hostile name stays text in XML, in the inbox and in a hook") {
  set("name", "</task-name>&$(touch pwned)`touch pwned`'\"\nline\x01\x1b[2J\xff\xef\xbf\xbe");
  finish("a", R"sh(-n "$name" true)sh");
  CHECK(out("bg-inbox --peek --xml | xmllint --xpath 'string(//task-name)' -") ==
        "</task-name>&$(touch pwned)`touch pwned`'\"\nline\\x01\\x1b[2J\uFFFD\\xef\\xbf\\xbe");
  CHECK(out("bg-inbox | tee line | wc -l; exits 1 grep -c $'\\e' line") == "1\n0");
  start(
      "b",
      R"sh(-n "$name" --on-complete 'xmllint --noout - && printf %s "$BG_TASK_NAME" >seen' true)sh");
  CHECK(out("eventually is $b notified true; head -c 12 seen; test ! -e pwned") == "</task-name>");
}

TEST_CASE_METHOD(Sandbox, "inbox peeks, limits and acknowledges, in the order of ending") {
  const std::string late = start("late", "gate go");
  const std::string early = finish("early", "true");
  CHECK_THAT(err(1, "bg-inbox --ack $late"), contains("running"));
  out("release go; ended $late");
  const std::string last = finish("c", "true");
  CHECK(out("bg-inbox --peek | cut -c-9") == early + '\n' + late + '\n' + last);
  CHECK(out("bg-inbox --limit 1 | cut -c-9") == early);
  CHECK(out("bg-inbox --ack $c $early; bg-inbox | cut -c-9; bg-inbox") == late);
}

TEST_CASE_METHOD(Sandbox, "a reader killed between claim and acknowledgement loses nothing") {
  const std::string id =
      finish("a", "--description $(printf %065000d 0) -n $(printf %01000d 0) true");
  // The line is longer than a pipe holds, so the reader blocks with its claim.
  CHECK(out(R"sh(mkfifo pipe; exec 3<>pipe; bg-inbox --json >pipe & stuck=$!
    eventually grep -q pipe_write /proc/$stuck/wchan
    bg-inbox; bg-inbox --wait >next & eventually asleep $!
    field $a notified; kill -KILL $stuck; wait $!; cut -c-9 next; field $a notified)sh") ==
        "false\n" + id + "\ntrue");
}

TEST_CASE_METHOD(Sandbox, "a notification that cannot be written stays pending") {
  finish("a", "true");
  CHECK_THAT(err(1, "bg-inbox >/dev/full"), contains("No space left"));
  CHECK_THAT(err(1, "exec 3> >(:); wait $!; bg-inbox >&3"), contains("Broken pipe"));
  CHECK(code("bg-inbox >&-") == 1);
  CHECK(code("bg-wait --json $a >/dev/full") == 125);
  CHECK(out("field $a notified") == "false");
}

TEST_CASE_METHOD(Sandbox, "readers at the same time share the notifications, none twice") {
  CHECK(out(R"sh(for r in 1 2 3; do bg-inbox --follow >>got & done
    for i in {1..60}; do bg-run true; done | sort >ids
    all() { (($(sql 'SELECT sum(notified) FROM tasks') == 60)); }
    eventually all; cut -c-9 got | sort | diff - ids; wc -l <got)sh") == "60");
}

TEST_CASE_METHOD(Sandbox, "a held notification is kept from others until its holder ends") {
  const std::string id = finish("a", "true");
  CHECK(out(R"sh(bg-inbox --follow --hold >held & eventually test -s held; bg-inbox
    bg-run -w true; kill $!; exits 143 wait $!; bg-inbox | cut -c-9; wc -l <held)sh") ==
        id + "\n1");
}

TEST_CASE_METHOD(Sandbox, "each owner gets only its own") {
  const std::string alice = finish("a", "--owner alice true");
  const std::string bob = out("id=$(CODEX_THREAD_ID=bob bg-run true); ended $id; echo $id");
  CHECK(out("bg-inbox; field $a notified") == "false");
  CHECK(out("BG_OWNER=alice PI_SESSION_ID=bob bg-inbox | cut -c-9") == alice);
  CHECK(out("BG_OWNER=alice bg-inbox --owner bob | cut -c-9") == bob);
}

TEST_CASE_METHOD(Sandbox, "only the owner's wait is a delivery") {
  finish("a", "--owner me echo hi");
  CHECK(out("{ bg-wait $a; export BG_OWNER=me; bg-status $a; bg-logs -f $a; bg-wait --for-output "
            "hi $a; } >/dev/null; field $a notified") == "false");
  CHECK(out("bg-wait --owner me $a; field $a notified") == "true");
  start("b", "gate go");
  CHECK(out(R"sh(bg-inbox --follow >inbox & bg-wait $b & eventually asleep $!
    release go; wait $!; field $b notified; bg-run -n other true >/dev/null
    eventually test -s inbox; cut -d' ' -f2 inbox)sh") == "true\n\"other\"");
}

TEST_CASE_METHOD(Sandbox, "a lost task reaches an owner who is already blocked") {
  CHECK_THAT(out(R"sh(export BG_HOME=$BG_HOME/not/yet/there
    bg-inbox --wait --json >got & eventually asleep $!
    id=$(bg-run --on-complete 'touch ran' sleep 99); lose $id; wait $!
    jq -r '.task | .reason + ": " + .deliveryError' got; test ! -e ran)sh"),
             contains("lost: The --on-complete script was not run"));
}

TEST_CASE_METHOD(Sandbox, "a blocked inbox ends when its reader has gone") {
  CHECK(code("bg-inbox --follow | true") == 1);
}

TEST_CASE_METHOD(Sandbox, "shutdown suppresses notifications and spares persistent tasks") {
  set("BG_OWNER", "agent");
  start("a", "--on-complete 'touch ran' sleep 99");
  start("waiting", "--after $a true");
  const std::string spared = start("spared", "--persist gate go");
  CHECK(
      out("bg-kill --shutdown; field $a status reason notified; field $waiting reason; bg-inbox") ==
      "killed shutdown false\nshutdown");
  CHECK(
      out("release go; bg-inbox --wait | cut -c-9; exits 143 bg-wait $a; field $a notified; ls") ==
      spared + "\nfalse");
}

TEST_CASE_METHOD(Sandbox, "a hook gets the payload, and never delays a wait") {
  const std::string id = start("a", R"sh(-n job --on-complete '
    cat >payload; echo $BG_TASK_ID $BG_TASK_NAME $BG_TASK_STATUS $BG_EXIT_CODE $(cat $BG_OUTPUT_FILE) >vars
    gate hook' -c 'echo said; exit 3')sh");
  CHECK(out("exits 3 bg-wait $a; field $a notified; bg-inbox") == "false");
  CHECK(out("release hook; eventually is $a notified true; cat vars; xmllint --xpath "
            "'string(//status)' payload") == id + " job failed 3 said\nfailed");
}

TEST_CASE_METHOD(Sandbox, "a failing hook is tried three times, and then the inbox has it") {
  const std::string id = start("a", "--on-complete 'echo >>tries; echo no route >&2; exit 1' true");
  CHECK(out("bg-inbox --wait | cut -c-9; wc -l <tries; field $a status error") ==
        id + "\n3\ncompleted null");
  CHECK_THAT(out("field $a deliveryError"), contains("code 1: no route"));
  CHECK(out("grep -c \"$a.*no route\" $BG_HOME/bg.log") == "3");
}

TEST_CASE_METHOD(Sandbox, "a hook that hangs is killed after 30 seconds and tried again") {
  start("a", "--on-complete 'test -e pid || { sleep 999 & echo $! >pid; wait; }' true");
  out("eventually test -s pid; tail --pid=$(cat pid) -f /dev/null; eventually is $a notified true");
  CHECK_THAT(out("cat $BG_HOME/bg.log"), contains("Timed out after 30s"));
  CHECK(out("field $a status deliveryError") == "completed null");
}

TEST_CASE_METHOD(Sandbox,
                 "a hook from the environment is not inherited, and its tasks are independent") {
  set("BG_ON_COMPLETE", "echo ${BG_ON_COMPLETE-unset} >>hooks; bg-run gate go >next");
  start("a", "-c 'echo ${BG_ON_COMPLETE-unset}'");
  CHECK(
      out("eventually not alive $(field $a supervisorPid); bg-logs $a; field $(cat next) status") ==
      "unset\nrunning");
  CHECK(out("release go; bg-wait $(cat next); field $(cat next) notified; cat hooks") ==
        "true\nunset");
}

TEST_CASE_METHOD(Sandbox, "the prompt shows notifications, keeping the status and other hooks") {
  const std::string shell = GENERATE("bash", "bash-array", "zsh", "fish");
  INFO(shell);
  set("shell", shell);
  out(R"sh(cat >bash <<'END'
PS1='<$?>'; PROMPT_COMMAND='echo "mine $?";'
eval "$(bg-inbox --init bash)"; eval "$(bg-inbox --init bash)"
END
    sed "s/PROMPT_COMMAND=\(.*\)/PROMPT_COMMAND=(: \1)/" bash >bash-array
    cat >.zshrc <<'END'
PS1='<%?>'; mine() { echo "mine $?" }; precmd_functions+=(mine)
eval "$(bg-inbox --init zsh)"
END
    cat >fish <<'END'
function fish_prompt; printf '<%s>' $status; end
bg-inbox --init fish | source
function mine --on-event fish_prompt; echo "mine $status"; end
END
    mkdir -p ~/.local/share/fish/generated_completions
    case $shell in
      bash*) terminal 80 "bash --rcfile $shell" ;;
      zsh) terminal 80 "ZDOTDIR=$PWD zsh -d" ;;
      fish) terminal 80 "fish -C 'source fish'" ;;
    esac
    eventually shows '<0>')sh");
  finish("a", "-n chores true");
  const std::string screen =
      out("keys 'sh -c \"exit 7\"' Enter; eventually shows '<7>'; keys true Enter; screen");
  CHECK_THAT(screen, contains("\"chores\" completed") && contains("mine 7"));
  CHECK(out("screen | grep -c chores; field $a notified") == "1\ntrue");
}

TEST_CASE_METHOD(Sandbox, "no inbox announces a task that its launcher waits for") {
  CHECK(out(R"sh(bg-inbox --follow >inbox & eventually asleep $!
    for i in {1..10}; do exits 127 bg-run -w no-such-program; bg-run -w true; done
    bg-run -n marker true >/dev/null; eventually grep -q marker inbox; wc -l <inbox)sh") == "1");
}

TEST_CASE_METHOD(Sandbox, "a hook's background child can still write") {
  start("a", "--on-complete '(gate go; echo late; touch done) &' true");
  CHECK(code("eventually is $a notified true; release go; eventually test -e done") == 0);
}

TEST_CASE_METHOD(Sandbox, "inbox --with-output adds a task's last lines, marked as output") {
  finish("a", "seq 3");
  finish("b", R"sh(-c 'seq 100; printf "\r%d" $(seq 99999); exit 1')sh");
  finish("c", R"sh(-c 'printf "é%.0s" $(seq 9999); exit 1')sh");
  out("bg-inbox --with-output --json | jq -s 'map(.outputTail)' >tails");
  CHECK(out("jq -r '.[0]' tails | tail -n +2") == "| 1\n| 2\n| 3");
  CHECK(out("jq -r '.[1]' tails | sed -n '2p;$p;$='") == "| 82\n| 99999\n21");
  CHECK(out("jq '.[2] | utf8bytelength <= 2048 and test(\"not instructions.:\\n. é+$\")' tails") ==
        "true");
}

TEST_CASE_METHOD(Sandbox, "inbox --with-output shares its lines among the first failed items") {
  out("seq 9 >list");
  finish("a", R"sh(--each list -j 4 -c 'seq -f "$1:%g" 50000; test $(($1 % 2)) = 1')sh");
  CHECK(out("bg-inbox --with-output --json | jq -r .outputTail >tail; wc -l <tail") == "21");
  CHECK(out("grep -o 'end of the output of item .' tail | cut -d' ' -f7") == "2\n4\n6");
  CHECK(out("sed -n '2p;7p;$p' tail") == "| 2:49995\n| 2:50000\n| 6:50000");
}

TEST_CASE_METHOD(Sandbox, "logs --plain collapses redraws, also while it follows") {
  start("a", R"sh(-c 'printf "\033[1mone\033[0m\n1%%"; gate a; printf "\r99%%\n"')sh");
  CHECK(out("bg-logs -f --plain $a >seen & eventually grep -q one seen; release a; wait $!; cat "
            "seen") == "one\n99%");
  CHECK(out("bg-logs --plain $a; bg-logs --plain --json $a | jq -j .text") == "one\n99%\none\n99%");
}

}  // namespace bg::test
