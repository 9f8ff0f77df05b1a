#include "tests/slurm/cluster.hpp"

namespace bg::test {
namespace {

/// No node sees the store, as none sees bg's executables.
class ClusterApart : public Cluster {
 public:
  ClusterApart() { set("BG_HOME", out("mktemp -d -p $UNSHARED")); }
};

}  // namespace

TEST_CASE_METHOD(ClusterApart, "a job reports and leaves a result from a node without bg") {
  set("OPTIONS", GENERATE("", "--split", "--pty"));
  out(R"sh(head -c 300000 /dev/urandom >data; printf '{"long": "%05000d"}' 0 >long.json)sh");
  start("a", R"sh(--slurm $OPTIONS -e REAL=$(command -v bg-report) -c 'set -e
    test ! -e $REAL; test ! -e $BG_HOME
    bg-report --json - <long.json; bg-report -p 1/2 -m "it'\''s half"; gate end
    bg-report -p nonsense; bg-report -m done; echo ${BG_RESULT_FILE%/*} >folder
    cp data $BG_RESULT_FILE.new; mv $BG_RESULT_FILE.new $BG_RESULT_FILE')sh");
  out("eventually row $a \"telemetry ->> 'message'\" \"it's half\"; release end; ended $a");
  CHECK(out("field $a status telemetry.{message,progress}; field $a telemetry.long | wc -c") ==
        "completed done 0.5\n5001");
  CHECK(code("bg-result $a | cmp - data; test ! -e $(<folder)") == 0);
  CHECK_THAT(out("bg-logs $a 2>&1"), contains("bg-report: ") && contains("nonsense"));
}

TEST_CASE_METHOD(ClusterApart, "each item's report and result come back from its own node") {
  finish("a", R"sh(--slurm --slurm-arg -psmall --each <(seq 7) -j 7 -c '
    bg-report --json "{\"square\": $(($1 * $1))}"; printf "\0\377%s" $1 >$BG_RESULT_FILE
    case $1 in 5) truncate -s 17M $BG_RESULT_FILE ;; 6) rm $BG_RESULT_FILE; mkdir $BG_RESULT_FILE ;; esac
    [ $1 != 7 ] || kill -KILL $$')sh");
  CHECK(out("items $a \"telemetry ->> 'square'\"; field $a slurmNode telemetry items.completed") ==
        "1 4 9 16 25 36 49\nn[2-4] null 6");
  CHECK(
      code(
          R"sh(for n in 1 2 3 4; do bg-result $a --item $n | cmp - <(printf '\0\377%s' $n); done)sh") ==
      0);
  CHECK_THAT(err(1, "bg-result $a --item 5"), contains("17825792 bytes"));
  CHECK_THAT(err(1, "bg-result $a --item 6"), contains("not a regular file"));
}

TEST_CASE_METHOD(ClusterApart, "reports leave stderr whole, and no output passes for one") {
  // It prints all that it can see of the machinery, and ends with the first byte of a frame.
  out(R"sh(cat >job <<'END'
{ head -c 1000000 /dev/urandom; env; cat "$(command -v bg-report)" /proc/$PPID/cmdline
  printf '\0361 report 1\n\036'; } >noise
cat noise >&2 &
for n in 1 2 3 4 5; do bg-report --json "{\"k$n\": $n}"; done
wait
END)sh");
  CHECK(out(R"sh(bg-run -w --slurm --split sh job 2>err
    tail -n +2 err | cmp - noise; field last telemetry)sh") ==
        R"({"k1":1,"k2":2,"k3":3,"k4":4,"k5":5})");
}

}  // namespace bg::test
