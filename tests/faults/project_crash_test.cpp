#include "tests/faults/faulty.hpp"

namespace bg::test {

TEST_CASE_METHOD(Faulty, "the next bg-up finishes the job of one that was killed at any point") {
  SKIP_UNLESS(canTrace(), "strace cannot trace here");
  set("stride", std::to_string(testStride()));
  // The victim has to replace db, run a step and start api. The syncs and forks part all its
  // states.
  const std::string report = out(R"sh(
    describe() { cat >bg.toml <<END
task.db = { run = "echo up $1; exec sleep 99", port = "auto", ready = "up" }
task.migrate = { run = ["true"], after-ready = "db" }
task.api = { run = "echo up; exec sleep 99", port = "auto", ready = "up", after = "migrate" }
END
    }
    round() {
      describe old; bg-up db >/dev/null; describe new
      victim "$@" bg-up >/dev/null
      # A launch that was cut short is lost, which its supervisor may not have noticed yet.
      eventually settled
      bg-up >/dev/null
      [[ $(bg-status --status running --field name | sort | xargs; bg-logs db) == $'api db\nup new' ]] || fail "Wrong after $*"
      [[ $(sql 'SELECT count(DISTINCT port) FROM tasks') == 2 ]] || fail "A port has moved after $*"
      bg-down >/dev/null
    }
    settled() { bg-status --status running --field supervisorPid | while read -r pid; do
      [[ $(</proc/$pid/wchan) == *poll* ]] || return; done; }
    round -e 'trace=fdatasync,fsync,flock,clone,clone3,?vfork,sendto'
    awk -F'(' '/^[a-z0-9_]+\(/ { print $1, ++seen[$1] }' $SANDBOX/trace | sed -n "1~$stride p" >points
    while read -r call nth; do
      round -e trace=$call -e inject=$call:signal=KILL:when=$nth </dev/null
      ! crashed || echo crashed
    done <points | wc -l)sh",
                                 9min);
  CHECK(std::stoul(report) >= 12 / testStride());
}

}  // namespace bg::test
