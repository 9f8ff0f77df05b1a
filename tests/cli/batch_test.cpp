#include "tests/support/sandbox.hpp"

namespace bg::test {
namespace {

constexpr const char* kItems = R"sh(
items() { bg-status --items $1 --json "${@:3}" | jq -r "[.items[] | $2] | join(\" \")"; }
counts() { bg-status --field items $1 | jq -r 'map(tostring) | join(" ")'; }
has() { [[ $(counts $1) == "$2" ]]; }
)sh";

struct Batches : Sandbox {
  std::string run(const std::string& script) { return out(kItems + script); }
};

}  // namespace

TEST_CASE_METHOD(Batches, "a batch is one task, with a row for each item and one notification") {
  out("seq 5 >list");
  start("a", R"sh(--each list -j 2 -c 'gate $1 $(($1 % 2 * 3))')sh");
  CHECK(run("eventually has $a '5 0 0 2 3'; items $a .status") ==
        "running running waiting waiting waiting");
  CHECK_THAT(run("release 1; eventually has $a '5 0 1 2 2'; bg-status"), contains("1/5, 1 failed"));
  CHECK(run("for n in 2 3 4 5; do release $n; done; ended $a; field $a status exitCode error") ==
        "failed 1 3 of 5 items failed: #1 1 (Exited with code 3), #3 3 (Exited with code 3), "
        "#5 5 (Exited with code 3)");
  CHECK(run("items $a .n --status Failed; bg-inbox | wc -l") == "1 3 5\n1");
  CHECK(out("sql 'SELECT task_id = (SELECT id FROM tasks), n, value, status, exit_code,"
            " start_time <= end_time FROM items WHERE n < 3'") ==
        "1|1|1|failed|3|1\n1|2|2|completed|0|1");
  CHECK(out("b=$(bg-run true); field $b items jobs") == "null null");
}

TEST_CASE_METHOD(Batches, "replacement strings and ordered output are those of GNU parallel") {
  out(R"sh(printf '%s\n' a.b a.b.c d/e.f d.x/e /r /r.s/t.u/ d//e .rc d/.rc end. .. 'a b' "q'\"" \
    '$(touch ran)' '{}' '{#}' -n é.ü / >list)sh");
  for (const std::string words :
       {"{} {.} {/} {//} {/.} {#} {%}", "x{.}y{.} '{' {x}", "{#}", "fixed"}) {
    set("words", words);
    out(R"sh(eval "set -- printf '[%s]\n' $words"
      parallel --will-cite -q -j1 "$@" <list >theirs; test -s theirs
      bg-run -w -j1 --each list "$@" | cmp - theirs)sh");
  }
  set("script", R"sh(seq $1 30000; echo "e$1" >&2; printf "end $1")sh");
  out(R"sh(seq 12 >list; parallel --will-cite -k -j4 -q sh -c "$script" sh <list >out 2>err
    bg-run -w -j4 --each list -c "$script" 2>errors | cmp - out; tail -n +2 errors | cmp - err
    bg-logs --stdout last | cmp - out; bg-logs --stderr last | cmp - err
    parallel --will-cite -k --tag seq <list >tagged
    bg-run -w -j4 --each list seq >/dev/null; bg-logs --tag last | cmp - tagged; test ! -e ran)sh");
}

TEST_CASE_METHOD(Batches, "an item reaches the program exactly") {
  out(R"sh(printf '%s\0' 'a b' $'x\ny\r' '' $'\xff\xfe' '$(touch ran)' "'" -e >list
    bg-run -w -0 --each - printf '%s\0' <list | cmp - list
    bg-run -w -0 --each list -c 'test "$1" = "$BG_ITEM"; printf "%s\0" "$1"' | cmp - list
    bg-run -w --rerun last | cmp - list; test ! -e ran)sh");
  CHECK(out(R"sh(printf '\xef\xbb\xbfa\r\n\r\n\n b \r\nc' |
    bg-run -w --each - -c 'printf "[$BG_ITEM_NUMBER$1]"')sh") == "[1a][2 b ][3c]");
  CHECK(out("printf '%131063s' x | bg-run -w --each - -c 'echo ${#1}'") == "131063");
  CHECK(out("bg-run -w echo {}") == "{}");
}

TEST_CASE_METHOD(Batches, "a bad list or script is refused, and leaves nothing") {
  CHECK_THAT(err(125, "echo a | iconv -t UTF-16 | bg-run --each - echo"), contains("is UTF-16"));
  CHECK_THAT(err(125, "printf 'a\\0' | bg-run --each - echo"), contains("add -0"));
  CHECK_THAT(err(125, "bg-run --each <(seq 50000; yes | tr -d '\\n') echo"),
             contains("Item 50001 is too long"));
  CHECK_THAT(err(125, "bg-run --each none echo"), contains("none"));
  CHECK_THAT(err(125, "bg-run --each /dev/null -c 'gzip {}'"), contains("\"$1\""));
  CHECK_THAT(err(125, "bg-run --each /dev/null --slots a,b -j 3 echo"), contains("3 slots"));
  CHECK_THAT(err(125, "bg-run --fail-fast echo"), contains("--each"));
  CHECK(out("sql 'SELECT count(*) FROM items; SELECT count(*) FROM tasks'; ls $BG_HOME/output") ==
        "0\n0");
  CHECK_THAT(err(0, "bg-run -w --each /dev/null false"), contains("no items"));
}

TEST_CASE_METHOD(Batches, "a batch's output streams in input order, whatever ends first") {
  out("seq 3 >list");
  start("a", "--each list -j 3 -c 'echo start $1; gate $1; echo end $1'");
  CHECK(run(R"sh(bg-logs -f $a >seen & release 2; release 3; eventually has $a '3 2 0 1 0'
    eventually grep -q start seen; cat seen; bg-logs -f --item 3 $a
    bg-logs --json $a | jq -j .text; release 1; wait $!; bg-logs $a | cmp - seen
    bg-logs -n 3 $a)sh") == "start 1\nstart 3\nend 3\nstart 1\nend 2\nstart 3\nend 3");
  CHECK_THAT(err(1, "bg-logs --item 4 $a"), contains("no item 4"));
}

TEST_CASE_METHOD(Batches, "an item's timeout ends its whole tree and no neighbour's") {
  set("script",
      R"sh(setsid sleep 99 >/dev/null 2>&1 & echo $! >>$1; [ $1 = daemon ] || sleep 99)sh");
  CHECK(
      run(R"sh(printf 'daemon\nslow\n' | exits 1 bg-run -w --each - -j 1 -t 3 --retries 1 -c "$script"
    items last '.status, .attempt'; survivors $(<slow) $(<daemon) | cmp - daemon; wc -l <slow)sh") ==
      "completed 1 failed 2\n2");
}

TEST_CASE_METHOD(Batches, "a stopped or lost batch leaves no process, and resumes what is left") {
  out("seq 5 >list");
  start("a", R"sh(--each list -j 2 -c 'echo $BG_ITEM_NUMBER >>ran; [ $1 = 1 ] || [ -e fixed ] ||
    { setsid sleep 99 & trap "exit 0" TERM; echo $! $$ $PPID >>pids; wait; }')sh");
  out("two() { [[ $(wc -l <pids) == 2 ]]; }; eventually two");
  CHECK(out("bg-resume $a; bg-status --all --ids | wc -l") == out("echo $a; echo 1"));
  const auto [stop, ending] = GENERATE(table<std::string, std::string>(
      {{"bg-kill $a", "user killed"},
       {"lose $a", "lost failed"},
       {"kill -KILL $(field $a pid)", "lost failed"},
       {"kill -KILL $(awk '{ print $3; exit }' pids)", "lost failed"}}));
  CHECK(
      run(stop + " >&2; ended $a; echo $(field $a reason) $(items $a 'select(.n == 2).status')") ==
      ending);
  CHECK(run("survivors $(<pids); counts $a") == "5 1 2 0 2");
  CHECK(run("touch fixed; bg-resume -w $a; items last .n; echo $(sort ran)") ==
        "2 3 4 5\n1 2 2 3 3 4 5");
}

TEST_CASE_METHOD(Batches,
                 "a batch that fails fast starts no more, and a missing program fails each item") {
  CHECK(run("seq 9 | exits 1 bg-run -w --each - -j 1 --fail-fast test {} != 2; counts last") ==
        "9 1 1 0 7");
  CHECK_THAT(out("field last error"), contains("7 never started"));
  CHECK(run("seq 2 | exits 1 bg-run -w --each - no-such-program; items last .exitCode") ==
        "127 127");
}

TEST_CASE_METHOD(Batches,
                 "each item holds slots of its own, and the batch one place in its queue") {
  out("seq 30 >list");
  CHECK(run(R"sh(bg-run -w -q q --each list --slots 'a, b,c,d' --weight 2 --slot-env GPU \
      -c 'mkdir $GPU && echo $BG_SLOT && rmdir $GPU' | sort -u
    field last jobs; sql 'SELECT jobs FROM queues')sh") == "a,b\nc,d\n2\n1");
}

TEST_CASE_METHOD(Batches, "the cap is on a batch's output as a whole") {
  out("seq 200 >list");
  CHECK(out("exits 1 bg-run -w --each list --max-output 10k seq 1000{} >/dev/null; field last "
            "reason bytesWritten") == "output_cap 10240");
  CHECK(out("bg-run -w --each list -j 1 --max-output 10k --rotate seq >/dev/null; bg-logs last "
            "2>gap | tail -n 2; ls $BG_HOME/output | wc -l") == "199\n200\n5");
  CHECK_THAT(out("cat gap"), contains("dropped, by rotation"));
}

TEST_CASE_METHOD(Batches, "items wake no inbox, and waiting ones cost no process") {
  out("seq 300 >list");
  start("a", "--each list -j 2 -c 'case $1 in 1 | 2 | 300) gate $1; esac'");
  CHECK(run(R"sh(eventually has $a '300 0 0 2 298'; pgrep -c -P $(field $a pid)
    bg-inbox --wait >/dev/null & eventually asleep $!; before=$(switches $!)
    release 1; release 2; eventually has $a '300 299 0 1 0'
    echo $(($(switches $!) - before)); release 300; wait $!)sh") == "2\n0");
}

TEST_CASE_METHOD(Batches, "a batch waits out a locked store, and is cleaned with its items") {
  out("seq 3 >list");
  start("a", "--each list -j 1 -c 'touch began$1; [ $1 != 1 ] || gate 1; touch done$1'");
  CHECK(
      run(R"sh(eventually test -e began1; hold 'BEGIN IMMEDIATE'; release 1; eventually test -e done1
    echo began*; release sqlite; bg-wait $a; counts $a)sh") == "began1\n3 3 0 0 0");
  CHECK(out(R"sh(sql "INSERT INTO items (task_id, n, value) VALUES ('b00000000', 1, 'litter')"
    bg-clean --all --force >&2; sql 'SELECT count(*) FROM items'; ls $BG_HOME/output)sh") == "0");
}

TEST_CASE_METHOD(Batches, "a split task keeps its streams apart") {
  CHECK(out("bg-run -w --split -c 'echo o; echo e >&2; seq 99999' 2>errors | wc -l; tail -n 1 "
            "errors") == "100000\ne");
  CHECK(out("bg-logs --stderr last; bg-logs --stdout --head -n 2 last 2>/dev/null; bg-logs last | "
            "wc -l") == "e\no\n1\n100001");
  CHECK_THAT(err(1, "bg-logs --stderr $(bg-run true)"), contains("--split"));
}

}  // namespace bg::test
