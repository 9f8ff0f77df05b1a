#include "tests/faults/faulty.hpp"

namespace bg::test {

TEST_CASE_METHOD(Faulty, "no crash between two runs ends a schedule or doubles it") {
  SKIP_UNLESS(canTrace(), "strace cannot trace here");
  set("stride", std::to_string(testStride()));
  // The step is made by the run's supervisor, or by a tool that finds it lost.
  const std::string report = out(R"sh(
    traced_supervisors
    job=(-n job --every 1h --stdin - -c 'echo $SECRET $(cat); [ ! -e hang ] || exec sleep 99')
    by_supervisor() {
      SECRET=s SUPERVISOR_FAULT="$*" harmed '1|125' bg-run "${job[@]}" <<<kept >/dev/null 2>&1
    }
    by_settler() {
      touch hang; id=$(SECRET=s $BIN/bg-run "${job[@]}" <<<kept)
      printed $id kept; rm hang; lose $id
      victim "$@" bg-status >/dev/null
    }
    waits() {
      bg-resume
      [[ $(sql "SELECT count(*), sum(supervisor_pid > 0), min(not_before > create_time + 60000)
        FROM tasks WHERE status = 'running'") == '1|1|1' ]]
    }
    round() {
      export BG_HOME=$SANDBOX/store$((++rounds))
      "$@"
      [[ -n $(bg-status --ids) ]] || return 0
      eventually waits
      id=$(bg-restart job); ended $id
      [[ $(bg-logs $id) == 's kept' ]] || fail "Its surroundings are lost after $*"
      bg-kill job >/dev/null
      [[ -z $(bg-status --status running --ids) ]] || fail "It goes on after $*"
    }
    for scenario in by_supervisor by_settler; do
      round $scenario -e 'trace=fdatasync,fsync,?link,?linkat,?unlink,?unlinkat,clone,clone3,?vfork'
      awk -F'(' '/^[a-z0-9_]+\(/ { print $1, ++seen[$1] }' $SANDBOX/trace | sed -n "1~$stride p" >points
      while read -r call nth; do
        round $scenario -e trace=$call -e inject=$call:signal=KILL:when=$nth </dev/null
        ! crashed || echo crashed
      done <points
    done >crashes
    wc -l <crashes)sh",
                                 9min);
  CHECK(std::stoul(report) >= 12 / testStride());
}

}  // namespace bg::test
