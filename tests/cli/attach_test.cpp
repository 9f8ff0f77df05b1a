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

TEST_CASE_METHOD(Attach, "attach shows the text, the styles and the cursor that tmux shows") {
  const auto output =
      GENERATE(as<std::string>(), R"(top\nsecond \e[smore\e[9;9Hthere\e[uback)",
               R"(top\n\e[31m\e7\e[0m\e[5;5Hplain\e8red\e[0m)", R"(top\n\e[31mred\e8plain)",
               R"(\e[1;3;4;5;7;9;38;2;1;2;3;48;2;4;5;6;22;23;24;25;27;29;1mmany\e[m plain)",
               R"(\e[38:2::1:2:3;4:1mcolons\e[4:0;58;5;1;59;38:5:208mnone\e[0;91;102mbright\e[m)",
               R"(\e[2mdim\e[1mboth\e[22mplain\e[8mhidden\e[28;2;31mred\e[m)",
               R"(main\n\e[?47halternate\e[?47l)", R"(main\n\e[?47halternate)",
               R"(main\n\e[?1047hone\e[?1047l\e[?1047htwo)",
               R"(main\n\e[?25;1049h\e[5;5H\e7alternate\e[?1049l)",
               R"(\e[5ba\e[3b\n\e[99999999Ca\e[0;0Hb\e[9;1H)",
               R"(a\e_Gimage\e\\b\e]0;title\ac\eP1q#0\e\\d\xc2\x85e\e[1\x18f)",
               R"(日本語\re\xcc\x81\n日本語\e[2Dx\nabcdef\e[4D\e[2P\e[3@\n)",
               R"(1\n2\n3\n4\n5\e[2;4r\e[4Ha\nb\e[2H\eMc\e[L\e[99S\e[r\e[7H)");
  INFO(output);
  set("output", output);
  run(R"sh(printf "${output}END" >drawing)sh");
  start("a", "-i --pty -c 'cat drawing; sleep 99'");
  run(R"sh(terminal 80 'bg-attach $a; sleep 99'
    window new-session -d -s direct -x 80 -y 24 'cat drawing; sleep 99'
    picture() { window capture-pane -pe -t $1:; window display -p -t $1: '#{cursor_x} #{cursor_y}'; }
    eventually eval '[[ $(picture direct) == *END* && $(picture 0) == *END* ]]'
    diff <(picture 0 | cat -v) <(picture direct | cat -v) >&2
    [[ $(bg-logs --screen $a) == "$(window capture-pane -p -t direct:)" ]]
    not grep -s bg-terminal $BG_HOME/bg.log)sh");
}

TEST_CASE_METHOD(Attach, "a narrow window wraps lines as tmux does, and cuts none for good") {
  set("enter", GENERATE("", "\033[?1049hover"));
  run(R"sh(for n in {1..12}; do printf "$n 語 %0$((n * 9))d\n" $n; done >drawing; printf END >>drawing)sh");
  start(
      "a",
      R"sh(-i --pty -c 'cat drawing; printf "$enter"; gate go; printf "\033[?1049l!"; sleep 99')sh");
  run(R"sh(eventually has 'END|over'; terminal 80 'cat drawing; gate too; printf !; sleep 99'
    eventually shows END; screen >wide; window resize-window -x 31 -y 10
    window new-session -d -s narrow -x 31 -y 10 'bg-attach $a; sleep 99'
    picture() { window capture-pane -p -t $1:; }
    eventually eval '[[ $(picture narrow) =~ END|over ]]'; release go too
    eventually eval '[[ $(picture narrow) == *END! && $(picture narrow) == "$(picture 0)" ]]'
    window kill-session -t narrow
    eventually eval '[[ $(bg-logs --screen $a) == "$(<wide)!" ]]')sh");
}

TEST_CASE_METHOD(Attach, "no sequence crashes the screen, at any size") {
  run(R"sh(python3 -c 'import random, sys; random.seed(1); pick = random.choice
numbers = ["", "0", "1", "2", "4", "6", "7", "25", "38", "47", "69", "80", "1049", "9" * 20]
for _ in range(20000):
    parameters = pick(";;;:").join(random.choices(numbers, k=pick([0, 1, 1, 1, 2, 2, 4, 40])))
    middle = pick(["", "", "", "", "", " ", "\x27", "$", "!", "\x22"])
    sys.stdout.write(pick(["\033[" + pick(["", "", "?"]) + parameters + middle + chr(random.randrange(64, 127))] * 4
        + ["\033" + pick(["", "#", "("]) + chr(random.randrange(48, 127)), "\033[?69h", "\033[?6h",
           "".join(random.choices("ab語\u0301\u0085\u200b\n\r\t\b", k=pick([1, 9, 99])))]))' >noise)sh");
  start("a", R"sh(-i --pty -c 'stty -echo -icanon; cat /dev/tty >/dev/null &
    for round in 1 2 3 4; do gate go$round; cat noise; echo; touch done$round; done
    printf "\030\033cwell"; sleep 99')sh");
  run(R"sh(terminal 80 'bg-attach $a; sleep 99'; round=0
    for size in '80 -y 24' '2 -y 2' '7 -y 50' '100 -y 5'; do
      window resize-window -x $size; release go$((++round)); eventually test -e done$round
    done
    eventually shows ^well; not grep -s bg-terminal $BG_HOME/bg.log)sh");
}

TEST_CASE_METHOD(Attach, "a line that is sent waits for the one that is being typed") {
  start("a", "-i --pty -c 'cat >got'");
  run(R"sh(terminal 80 'bg-attach $a; sleep 99'; eventually not shows Waiting
    keys typ; eventually has typ; exits 124 bg-send -t 0.2 $a early
    bg-send $a sent & sender=$!; keys ed Enter; wait $sender
    keys x; eventually has '^x'; keys BSpace; bg-send $a --eof last; bg-wait $a)sh");
  CHECK(out("cat got") == "typed\nsent\nlast");
  start("a", "-i --pty -c 'stty raw; echo up; cat >got'");
  run(R"sh(window new-session -d "bg-attach $a; sleep 99"; eventually shows up
    keys j; eventually has j; bg-send $a -n k
    eventually grep -x jk got)sh");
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
