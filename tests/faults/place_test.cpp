#include "tests/faults/faulty.hpp"

// Machines on which bg cannot work as it does elsewhere.

namespace bg::test {
namespace {

class NetworkHome : public Faulty {
 public:
  /// Runs the script with a /var/tmp of its own. Under `on_nfs`, every folder that is now in $HOME
  /// reads as NFS, which is 0x6969 in the first field of struct statfs.
  std::string withHomeOnNfs(const std::string& script) {
    set("script", R"sh(mount -t tmpfs none /var/tmp; unset BG_HOME; export HOME="$PWD/it's. home"
      mkdir "$HOME"; place=$HOME/.local/state/bg
      on_nfs() {
        local paths; mapfile -t paths < <(find "$HOME" -type d -printf '-P\n%p\n')
        strace -o /dev/null "${paths[@]}" -e inject=statfs:poke_exit=@arg2=6969000000000000 "$@"
      }
      remedy() { not on_nfs "$@" 2>&1 </dev/null | sed -n 's/.*own disk, run: //p'; }
      )sh" + script);
    return out("unshare -rm bash -c \"strict; $script\"", 5min);
  }

  bool possible() { return canTrace() && canMount() && !work().starts_with("/var/tmp/"); }
};

}  // namespace

TEST_CASE_METHOD(NetworkHome, "every command names a home on NFS, and the line that mends it") {
  SKIP_UNLESS(possible(), "this needs strace, a mount namespace, and tests outside /var/tmp");
  set("prepare", GENERATE(":", "mkdir -p \"$place\"", "bg-run -w true"));
  CHECK(withHomeOnNfs(R"sh(eval "$prepare"; line=$(remedy bg-run true); [[ $line == *'ln -s'* ]]
    for words in bg-status 'bg-store check' 'bg-store backup b' 'bg-store restore b' bg-setup \
      'bg-setup boot' 'bg-wait --all' bg-inbox bg-queue bg-resume 'bg-clean --all' \
      bg-{logs,kill,result,restart}' last' 'bg-edit --hold last' 'bg-send last x'; do
      [[ $(remedy $words) == "$line" ]] || echo "$words"
    done
    exits 1 on_nfs bg-status 2>&1 | grep -c 'network file system (NFS)'
    sh -c "$line"; on_nfs env -i HOME="$HOME" ASAN_OPTIONS=detect_leaks=0 $BIN/bg-run -w echo works
    on_nfs bg-store check >&2
    stat -c %a /var/tmp/*; ls /var/tmp/*/tasks.db | wc -l)sh") == "1\nworks\n700\n1");
}

TEST_CASE_METHOD(NetworkHome, "the link to a local store also serves a machine that lacks it") {
  SKIP_UNLESS(possible(), "this needs strace, a mount namespace, and tests outside /var/tmp");
  CHECK(withHomeOnNfs(R"sh(sh -c "$(remedy bg-status)"; bg-run -w true
    mount -t tmpfs none /var/tmp; on_nfs bg-status --json; ls /var/tmp
    bg-inbox --wait -t 30 --json >heard & eventually asleep $!
    bg-run -n news true >/dev/null; wait $!; jq -r .task.name heard; stat -c %a /var/tmp/*
    bg-run -n long sleep 99 >/dev/null; bg-kill long; field long status)sh") ==
        "{\"tasks\":[]}\nnews\n700\nkilled");
}

TEST_CASE_METHOD(NetworkHome, "the line for NFS follows the variable that names the store") {
  SKIP_UNLESS(possible(), "this needs strace, a mount namespace, and tests outside /var/tmp");
  CHECK(withHomeOnNfs(R"sh(export XDG_STATE_HOME=~/state; sh -c "$(remedy bg-status)"
    on_nfs bg-run -w -n shell true; on_nfs env -u XDG_STATE_HOME bg-status --field name
    export BG_HOME=~/second; sh -c "$(remedy bg-status)"
    on_nfs bg-run -w -n second true; bg-status --field name
    BG_HOME=~ exits 1 on_nfs bg-status 2>&1 | grep -c 'holds other files')sh") ==
        "shell\nsecond\n1");
}

TEST_CASE_METHOD(Faulty, "a kill finds every process where /proc lists no children") {
  // LeakSanitizer looks for a process's threads in the folder that is hidden here.
  set("ASAN_OPTIONS", out("echo $ASAN_OPTIONS:detect_leaks=0"));
  SKIP_UNLESS(canMount(), "no mount namespace can be made here");
  set("script", R"sh(
    a=$(bg-run -c 'setsid sh -c "setsid sleep 99 & echo \$\$ \$! >pids; echo up; wait" & wait')
    printed $a up
    for pid in $(field $a supervisorPid pid) $(<pids); do mount -t tmpfs none /proc/$pid/task; done
    bg-kill $a; field $a status
    for pid in $(<pids); do not kill -0 $pid 2>/dev/null; done)sh");
  CHECK(out("unshare -rm bash -c \"strict; $script\"") == "killed");
}

}  // namespace bg::test
