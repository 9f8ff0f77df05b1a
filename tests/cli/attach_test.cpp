#include "tests/support/sandbox.hpp"

namespace bg::test {
namespace {

constexpr const char* kAttachSteps = R"sh(
window() { tmux -S "$SANDBOX/tmux" "$@"; }
mirrors() { [[ $(screen) == "$(bg-logs --screen $a)" ]]; }
has() { grep -qE -- "$1" <<<"$(bg-logs --screen $a)"; }
attached() { pgrep -x bg-attach -P "$(window display -p '#{pane_pid}')"; }
flags() { window display -p '#{alternate_on}#{cursor_flag}#{keypad_cursor_flag}#{mouse_any_flag}#{wrap_flag}'; }
)sh";

struct Attach : Sandbox {
  Attach() { set("LANG", "C.UTF-8"); }
  std::string run(const std::string& script) { return out(kAttachSteps + script); }
};

}  // namespace

TEST_CASE_METHOD(Attach, "attach joins python late, detaches, and sees it end") {
  start("a", "-i --pty python3 -q");
  run(R"sh(eventually has '^>>>'; bg-send $a 'print(6 * 7, "日本語é")'; printed $a '^42 日本語é$'
    terminal 80 'bg-attach $a; echo first $?; bg-attach $a; echo second $?; sleep 99'
    eventually shows '^42 日本語é$'; keys 'import time; print("z" * 3); time.sleep(99)' Enter
    eventually shows ^zzz; keys C-c; eventually shows KeyboardInterrupt; eventually mirrors
    first=$(attached); keys C-]; eventually not alive $first; eventually shows '^42'
    keys 'exit(3)' Enter; eventually shows 'second 3')sh");
  CHECK_THAT(run("screen"), contains("keeps running\nfirst 0") && contains(">>> exit(3)"));
  CHECK(out("field $a notified") == "false");
  CHECK_THAT(out("exits 1 on_terminal 'bg-attach $a'"), contains("has ended"));
}

TEST_CASE_METHOD(Attach, "attach shows vim as tmux itself does, late and after a resize") {
  run(R"sh(for n in {1..99}; do echo "echo \"line $n 語\" # $(printf 'w%.0s' $(seq $n))"; done >text.sh
    echo "set nocp nu ls=2 noswapfile bg=dark mouse=a | syntax on" >vimrc)sh");
  start("a", "-i --pty vim -u vimrc -i NONE text.sh");
  run(R"sh(eventually has 'line 1 '; bg-send $a -n 50Gzt; eventually has 'line 50 '
    terminal 100 'bg-attach $a; sleep 99'
    window new-session -d -s direct -x 100 -y 24 'TERM=xterm-256color vim -u vimrc -i NONE text.sh'
    both() { for session in 0 direct; do window "$1" -t $session: "${@:2}"; done; }
    picture() { window capture-pane -p -t $1: | head -n -1; window display -p -t $1: '#{cursor_x} #{cursor_y}'; }
    same() { [[ $(picture 0) == " $1 echo"* && $(picture 0) == "$(picture direct)" ]]; }
    eventually shows 'line 1 '; both send-keys 60Gzt; eventually same 60
    both resize-window -x 50 -y 12; eventually eval '(($(bg-logs --screen $a | wc -l) <= 12))'
    both send-keys 70Gzt; eventually same 70
    both resize-window -x 130 -y 40; eventually has 'w{99}|w{80}'; both send-keys 20Gzt Down; eventually same 20
    window kill-session -t direct
    grep -q $'\e\\[[0-9;]*m.*echo' <<<"$(window capture-pane -pe)"
    keys ccdone Escape; eventually has ' 21 done'; keys :wq Enter; bg-wait $a)sh");
  CHECK(out("sed -n 21p text.sh") == "done");
}

TEST_CASE_METHOD(Attach, "attach restores the terminal however it ends") {
  const auto ending = GENERATE(as<std::string>(), "keys C-]", "kill -TERM $(attached)",
                               "kill -KILL $(attached)", "bg-kill $a", "lose $a");
  INFO(ending);
  start("a", "-i --pty -c 'seq 100 >lines; less --mouse lines'");
  run(R"sh(terminal 80 'echo before; stty -g >modes; bg-attach $a; echo back; sleep 99'
    eventually shows '^23$'; keys Down; eventually shows '^24$')sh");
  CHECK(run("flags") == "11110");
  run(ending + R"sh(; eventually eval '[[ $(flags) == 01001 ]]'
    grep -q before <<<"$(window capture-pane -p -S -50)"
    stty -g -F $(window display -p '#{pane_tty}') | cmp - modes)sh");
}

TEST_CASE_METHOD(Attach,
                 "several attach, the smallest window counts, and a stalled one blocks nobody") {
  start("a", "-i --pty -e PS1='> ' bash --norc");
  run(R"sh(terminal 100 'bg-attach $a; sleep 99'; eventually shows '^>'; stalled=$(attached)
    window new-session -d -x 60 -y 30 'bg-attach $a; sleep 99'; eventually shows '^>'
    keys 'stty size' Enter; eventually shows '^24 60$'; kill -STOP $stalled
    keys 'for n in {1..300}; do head -c 999 /dev/urandom | base64; done; echo $((6 * 7))' Enter
    eventually shows '^42$'; kill -CONT $stalled; keys C-]; eventually shows Detached
    window kill-session; eventually shows '^42$'; keys 'stty size' Enter; eventually shows '^24 100$'
    keys 'bg-attach $BG_TASK_ID' Enter; eventually shows 'from inside it')sh");
}

TEST_CASE_METHOD(Attach, "attach waits for the start, and stays through a retry") {
  start("a",
        "-i --pty --hold --retries 1 -c 'echo >>runs; echo run $(wc -l <runs); read code; exit "
        "$code'");
  run(R"sh(terminal 80 'bg-attach $a; echo exit $?; sleep 99'; eventually shows Waiting
    bg-edit $a --release; eventually shows 'run 1'; not shows Waiting; keys 1 Enter
    eventually shows 'run 2'; keys 0 Enter; eventually shows 'exit 0')sh");
  start("b", "-i --pty cat");
  CHECK_THAT(err(1, "bg-attach $b"), contains("needs a terminal"));
  CHECK_THAT(err(1, "bg-attach $(bg-run -i cat)"), contains("-i --pty"));
}

TEST_CASE_METHOD(Attach, "top attaches, and comes back to a window of another size") {
  start("a", "-i --pty -c 'echo asking; read word; echo got $word; sleep 99'");
  run(R"sh(terminal 80 bg-top; eventually shows ^asking; keys a; eventually not shows 'q quit'
    keys yes Enter; eventually shows '^got yes'; window resize-window -x 90 -y 12; keys C-]
    eventually eval 'screen | tail -1 | grep "q quit"'; keys Down '?'; eventually shows 'Select a task')sh");
}

}  // namespace bg::test
