#include "tests/support/sandbox.hpp"

namespace bg::test {

TEST_CASE_METHOD(Sandbox,
                 "every command has help, a version and a man page with the same options") {
  CHECK(out(R"sh(options() { grep -oE -- '--[a-z][a-z-]+[a-z]' | sort -u; }
    man --warnings -l $BIN/../share/man/man7/bg-tools.7 2>&1 >overview
    for path in $BIN/bg-*; do
      name=${path##*/}; [[ $name != bg-@(supervisor|terminal|tools) ]] || continue
      $name --help >help || echo "$name: no help"
      grep -q ^Examples: help || echo "$name: no examples"
      (($(wc -L <help) <= 80)) || echo "$name: wider than 80 columns"
      [[ $($name --version) =~ ^$name\ [0-9]+\.[0-9]+ ]] || echo "$name: no version"
      MANWIDTH=200 man --warnings --no-hyphenation -l $BIN/../share/man/man1/$name.1 2>&1 >page
      diff <(options <help) <(options <page)
      case $name in bg-run | bg-wait) usage=125 ;; bg-hook) usage=1 ;; *) usage=2 ;; esac
      exits $usage $name --no-such-option 2>refusal </dev/null
      grep -q "^$name: Unknown option.*--help" refusal || echo "$name: no pointer"
      grep -q "^  $name " <(bg-tools --help) || echo "$name: not in bg-tools --help"
      [[ $(bg-tools ${name#bg-} --version) == "$name "* ]] || echo "$name: not run by bg-tools"
      grep -q "$name(1)" overview || echo "$name: not in the overview"
      echo $name >>checked
    done; test ! -e $BG_HOME)sh")
            .empty());
  CHECK(out("sort checked") ==
        out("ls $BIN/../share/man/man1 | sed -n 's/^\\(bg-.*\\)\\.1$/\\1/p' | sort"));
}

TEST_CASE_METHOD(Sandbox, "bg-run -h fits one screen, and bg-run alone shows it") {
  const std::string brief = out("bg-run -h | tee brief");
  CHECK_THAT(brief, contains("--timeout") && contains("bg-run --help") && !contains("--slurm"));
  CHECK(out("wc -l <brief | awk '{ print $1 < 23 }'; wc -L <brief | awk '{ print $1 <= 80 }'") ==
        "1\n1");
  CHECK_THAT(err(125, "bg-run"), contains(brief));
  CHECK_THAT(out("bg-run --help"), contains("\nQueues and batches:\n"));
  CHECK(out("bg-tools run -w echo a --help") == "a --help");
  CHECK_THAT(err(2, "bg-tools supervisor"), contains("Unknown command"));
}

TEST_CASE_METHOD(Sandbox, "shells complete flags, queues and task ids") {
  const std::string shell = GENERATE("bash", "zsh", "fish");
  INFO(shell);
  set("shell", shell);
  start("a", "-n 'nightly: build' -q builds sleep 99");
  out(R"sh(share=$BIN/../share
    echo "PS1='> '; for file in $share/bash-completion/completions/*; do source \$file; done" >bashrc
    echo "PS1='> '; fpath+=($share/zsh/site-functions); autoload compinit; compinit -u" >.zshrc
    mkdir -p ~/.local/share/fish/generated_completions
    case $shell in
      bash) terminal 100 'bash --rcfile bashrc' ;;
      zsh) terminal 100 "ZDOTDIR=$PWD zsh -d" ;;
      fish) terminal 100 "fish -C 'set -p fish_complete_path $share/fish/vendor_completions.d
        set fish_autosuggestion_enabled 0; function fish_prompt; echo \"> \"; end'" ;;
    esac
    eventually shows '^>')sh");
  const auto completes = [&](const std::string& typed, const std::string& expected) {
    out("keys C-e C-u C-l; keys -l \"" + typed + "\"; keys Tab; eventually shows \"" + expected +
        "\"");
  };
  completes("bg-logs --fol", "bg-logs --follow");
  completes("bg-run -t 5 --queue bu", "5 --queue builds");
  completes("bg-queue bu", "bg-queue builds");
  out("echo 'frontend: true' >Procfile");
  completes("bg-up fro", "bg-up frontend");
  completes("bg-store rest", "bg-store restore");
  completes("bg-kill b", "bg-kill $a");
  completes("bg-run --after b", "after $a");
  completes("bg-logs nig", "bg-logs nightly.?:. build");
  completes("bg-status --status fa", "status failed");
  completes("bg-run --stop-signal QU", "signal QUIT");
  completes("bg-run --restart al", "restart always");
  completes("bg-run -n x bg-clea", "x bg-clean");
  if (shell != "bash") completes("bg-wait ", "nightly: build");
}

}  // namespace bg::test
