#include "tests/support/sandbox.hpp"

namespace bg::test {

TEST_CASE_METHOD(Sandbox, "grids, columns and shares of the CPUs are those of GNU parallel") {
  out(R"sh(theirs() { parallel --will-cite -k -q "$@" >theirs; test -s theirs; }
    theirs --header : printf '[%s]' {n} x{f.}{#} {f/} ::: f d/a.b 'c d' ::: n {08..10} 2 1
    bg-run -w --grid 'f=d/a.b, c d' --grid n=08..10,2..1 printf '[%s]' {N} x{f.}{#} {f/} | cmp - theirs
    printf '%s\n' a '$(touch ran)' >list
    theirs printf '[%s]' :::: list ::: {-1..3..2}
    bg-run -w --each list --grid n=-1..3..2 printf '[%s]' | cmp - theirs
    printf '%s\t%s\n' name size 'a, b' 007 '{#}' '$(touch ran)' >table
    theirs --colsep '\t' --header : printf '[%s]' {size} {name} :::: table
    bg-run -w --each table --columns printf '[%s]' {size} {name} | cmp - theirs; test ! -e ran
    for share in 1% 75% 250%; do
      theirs -S $(nproc)/: -j $share echo '{=$_=$Global::max_jobs_running=}' ::: $(seq $(($(nproc) * 3)))
      is $(bg-run --hold -j $share --grid n=1 true) jobs $(tail -n 1 theirs)
    done)sh");
  start("a", "-j 0 --grid n=1..7 -c 'gate all'");
  out(R"sh(eventually row $a "items->>'running'" 7; bg-edit $a -j 1%; is $a jobs 1; bg-kill $a
    bg-queue q --slots a,b,c -j 0; is $(bg-run --hold --slots a,b -j 0 --grid n=1 true) jobs 2)sh");
  CHECK(out("sql 'SELECT jobs FROM queues'") == "3");
}

TEST_CASE_METHOD(Sandbox, "a table gives the same items however it is saved") {
  const std::string read = R"sh(printf "$table" | bg-run -w --each - --columns \
    printf '[%s|%s]' {lr} '{Model Name}')sh";
  for (const char* table :
       {R"(lr,model_name\n"0,1","a\n""b"""\n007,\n)",
        R"(\xef\xbb\xbfRuns, March\r\n\r\n LR ;Model Name\r\n0,1;"a\r\n""b"""\r\n;\r\n007;)",
        R"(Runs\t\t\r\tMODEL-NAME\tlr\t\r\t"a\r""b"""\t0,1\t\r\t\t007\t\r)",
        R"(sep=|\nlr|model name\n0,1|"a\n""b"""\n007|\n)"}) {
    set("table", table);
    CHECK(out(read) == "[0,1|a\n\"b\"][007|]");
  }
  CHECK(out(R"sh(printf 'A, b\n 1,"x y"\n' | bg-run -w --each - --columns --grid c=2 \
    -c 'echo "$BG_PARAM_A|$2|$3|$BG_ITEM"'; sql 'SELECT params FROM items WHERE params LIKE "%x y%"')sh") ==
        "1|x y|2|1 x y 2\n"
        R"({"a":"1","b":"x y","c":"2"})");
  CHECK(out(R"sh(printf 'lr\n0,1\n a \n' | bg-run -w --each - --columns printf '[%s]' {lr})sh") ==
        "[0,1][ a ]");

  for (const auto& [table, cause] : std::vector<std::pair<std::string, std::string>>{
           {R"(a,b\n"1\n",2\n3\n)", "line 4: it has 1 cell, and the header on line 1 has 2"},
           {R"(a,b\n1,2,3\n)", "line 2: it has 3 cells"},
           {R"(a b,A-B\n1,2\n)", "line 1: columns 1 and 2 are both named 'a_b'"},
           {R"(,a,b\n0,1,2\n)", "line 2: '0' is in column 1, which has no name"},
           {R"(0.1,a\n0.2,b\n)", "line 1: '0.1' is a number"},
           {R"(a,b\n1,"2\n3,4\n)", "line 2: a quote is never closed"},
           {R"(a,b;c\n1,2;3\n)", "line 1: the cells could end at ',' or at ';'"},
           {R"(name\nSmith, Jo\nDoe, Al\n)", "line 1: 'name' could be a title"},
           {R"(a,b\nx,2\nTotal,2\n\n)", "line 3: it looks like a row of totals"},
           {R"(a,b\n1,\xe9\n)", "is not UTF-8"}}) {
    set("table", table);
    CHECK_THAT(err(125, R"(printf "$table" | bg-run --each - --columns true)"), contains(cause));
  }
}

TEST_CASE_METHOD(Sandbox, "a sweep's mistakes are refused before anything is stored") {
  for (const auto& [words, cause] : std::vector<std::pair<std::string, std::string>>{
           {"--grid seed=1 echo {sede}", "Did you mean {seed}?"},
           {"--grid seed=1 -c 'echo $BG_PARAM_seed'", "Did you mean $BG_PARAM_SEED?"},
           {"--grid n=1 -c 'echo {n}'", "Write \"$BG_PARAM_N\""},
           {"--grid n=1 --each-from true sh -c 'echo {n}'", "never pasted"},
           {"--grid n=1 --grid N=2 true", "two grids"},
           {"--grid n=0.1..0.5 true", "no range of whole numbers"},
           {"--grid n={1..3} true", "would be the program"},
           {"--grid n=1, true", "empty value"},
           {"--grid a=1..10000 --grid b=0..1000 true", "10010000 combinations"},
           {"--grid a=1..10000 --each <(yes) true", "more than 1000 rows"},
           {"--grid n=1 --restart always true", "--restart cannot go with --grid"},
           {"--grid n=1 --columns true", "--columns needs --each or --each-from"}}) {
    CHECK_THAT(err(125, "bg-run " + words), contains(cause));
  }
  CHECK(out("sql 'SELECT count(*) FROM items'") == "0");
  CHECK(out(R"sh(bg-run -w --grid n=1 echo '${n}' '{print}' '{n++}' '{"n":{n}}' '%{url}' 'a{2,3}'
    bg-run -w --grid n=1 -I @ echo {n} {x} @)sh") ==
        "${n} {print} {n++} {\"n\":1} %{url} a{2,3}\n{n} {x} 1");
}

TEST_CASE_METHOD(Sandbox, "reruns, edits and projects keep a sweep's parameters") {
  CHECK(out(R"sh(a=$(bg-run --hold --grid n=1..3 --grid m=x false)
    exits 2 bg-edit $a -c 'echo $BG_PARAM_O'
    bg-edit $a --release -c 'test $1 != 2 || test -e mended && echo $BG_PARAM_M$BG_PARAM_N' >/dev/null
    ended $a; touch mended; bg-resume -w $a; bg-run -w --rerun last
    bg-run -w --rerun last --grid n=7; bg-run -w --rerun last --grid M=y)sh") ==
        "x2\nx1\nx2\nx3\nx7\ny7");
  CHECK(out(R"sh(printf '%s\n' '[task.t]' 'run = ["echo", "{lr}", "{n}", "{é}"]' 'jobs = "50%"' \
      'grid = { "é" = ["a,b"], lr = [1.10, 1e-3], n = "1..2" }' >bg.toml
    bg-up >/dev/null; ended t; bg-logs t)sh") == "1.10 1 a,b\n1.10 2 a,b\n1e-3 1 a,b\n1e-3 2 a,b");
}

TEST_CASE_METHOD(Sandbox, "a script gives the list when the batch starts") {
  start("first", R"(-c 'gate first; mkdir sub; printf "N\n1\n2\n" >sub/table')");
  start("a",
        R"(--after $first -C sub -e T=table --each-from 'echo >>runs; echo looking >&2; cat $T' \
    --columns --grid g=x -c 'test $1 = 1 || test -e mended && echo $BG_PARAM_N$2')");
  CHECK(out(R"sh(release first; ended $a; bg-logs $a; bg-logs --stdout $a; touch sub/mended
    echo 3 >>sub/table; bg-resume -w $a; wc -l <sub/runs; bg-run -w --rerun last; wc -l <sub/runs)sh") ==
        "looking\n1x\n1x\n2x\n1\n1x\n2x\n3x\n2");
  CHECK(out(R"sh(bg-run -w -0 --each-from 'printf "a\nb\0c"' printf '[%s]')sh") == "[a\nb][c]");

  start("b", "--each-from 'seq 30000; cat more' touch ran");
  CHECK_THAT(out("ended $b; field $b status error; test ! -e ran"),
             contains("failed The script of --each-from failed: Exited with code 1: cat: more"));
  CHECK(out(R"sh(sql "SELECT count(*) FROM items WHERE task_id = '$b'"
    c=$(bg-run --each-from 'cat more' echo); ended $c; echo m >more; ended $(bg-resume $c)
    bg-logs --joined $c)sh") == "0\nm");
  CHECK_THAT(err(1, "bg-run -w --each-from 'echo seed; echo 1' --columns echo {sede}"),
             contains("Did you mean {seed}?"));
  CHECK(out("d=$(bg-run -t 0.1 --each-from 'echo a; gate never' touch ran); ended $d; field $d "
            "error") == "The script of --each-from timed out");

  start("e", R"(--each-from 'trap "exit 0" TERM; echo a; touch up; gate never & wait' touch ran)");
  CHECK(out("eventually test -e up; bg-kill $e >&2; field $e status items.total; test ! -e ran") ==
        "killed 0");
}

TEST_CASE_METHOD(Sandbox, "each run of a schedule has its script's list") {
  out(R"sh(a=$(bg-run --every 1s --each-from 'echo >>runs; wc -l <runs' --grid g=x,y -j 1 -c 'echo $1$2 >>ran')
    eventually grep -q 2y ran; bg-kill $a)sh");
  CHECK(out("head -n 4 ran") == "1x\n1y\n2x\n2y");
  CHECK_THAT(err(125, "bg-run --every 1h --grid g=1 true"),
             contains("--every cannot go with --grid"));
}

TEST_CASE_METHOD(Sandbox, "a crash while a script's list is stored loses and doubles no item") {
  start("a",
        R"(--durable --each-from 'test -e crashed && exec seq 3; seq 50000; gate never' echo)");
  CHECK(out(R"sh(stored() { (($(sql 'SELECT count(*) FROM items') > 0)); }
    eventually stored; lose $a; touch crashed; bg-resume >&2; ended $a
    field $a status; bg-logs $a; sql 'SELECT count(*) FROM items')sh") == "completed\n1\n2\n3\n3");
}

}  // namespace bg::test
