#include "tests/support/sandbox.hpp"

namespace bg::test {
namespace {

/// Makes finished tasks 1 to `count` by SQL. `after` and the times are expressions in `n`.
std::string madeTasks(int count, const std::string& after, const std::string& start = "n",
                      const std::string& end = "n + 1") {
  return "bg-run -w true 2>/dev/null; sql <<'END'\nDELETE FROM tasks;"
         "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < " +
         std::to_string(count) +
         ") INSERT INTO tasks (id, name, command, argv, cwd, owner, output_path, status, reason,"
         " exit_code, end_order, after, create_time, start_time, end_time)"
         " SELECT printf('b%08x', n), 't' || n, '', '[]', '', 'default', '', 'completed', 'exited',"
         " 0, n, " +
         after + ", " + start + ", " + start + ", " + end + " FROM numbers;\nEND";
}

}  // namespace

TEST_CASE_METHOD(Sandbox,
                 "a tree shows what failed, what was skipped for it, and what fed a rerun") {
  start("db", "-n db --ready up -c 'echo up; sleep 99'");
  finish("extract", "-n extract --after-ready db true");
  finish("lint", "-n lint false");
  finish("clean", "-n clean --after extract test -e mended");
  finish("load", "-n load --after clean --after extract true");
  finish("publish", "-n publish --after load --after-end lint true");
  const auto tree = [&](const std::string& arguments) {
    return out("bg-status --tree " + arguments +
               " | sed -E '1d; s/b[0-9a-f]{8}|·|█|░//g; s/  (-|[0-9][0-9.ms]*)( |$)/ /;"
               " s/([a-z?]) +/\\1 /g; s/ $//'");
  };

  const std::string failed =
      "publish skipped for clean\n"
      "├─load skipped for clean\n"
      "│ ├─clean failed Exited with code 1\n"
      "│ │ └─extract completed\n"
      "│ │   └─[ready] db running ready\n"
      "│ └─extract see above\n"
      "└─[end] lint failed Exited with code 1";
  CHECK(tree("publish") == failed);
  CHECK(tree("--here") == failed);
  CHECK(out("bg-status --tree --field name clean") == "clean\nextract\ndb");
  CHECK(out("bg-status --tree --json --name load | jq '.tasks | length'") == "4");
  CHECK_THAT(err(2, "bg-status --tree --items publish"), contains("--tree") && contains("--items"));

  for (const std::string columns : {"80", "50", "30"}) {
    set("columns", columns);
    CHECK_THAT(out("NO_COLOR=1 on_terminal \"stty cols $columns; bg-status --tree publish 2>&-\" "
                   ">shown; (($(wc -L <shown) <= columns)); cat shown"),
               contains("Exited with code 1") && !contains("\033"));
  }

  out("touch mended; bg-resume -w publish; bg-clean $lint");
  CHECK_THAT(tree("publish"), contains("├─clean completed\n") && !contains("skipped") &&
                                  contains("└─[end] ? cleaned away"));
  CHECK(out("bg-status --tree --ids publish | grep -cE \"$extract|$clean\"") == "1");
}

TEST_CASE_METHOD(Sandbox, "a tree's bars share one axis, without its pauses") {
  out(madeTasks(2, "iif(n = 2, json_array('b00000001'), '[]')", "n * 3600000", "n * 3610000"));
  CHECK(out("bg-status --tree t2 2>note | tail -2 | sed 's/.*s   //; s/█/#/g'") ==
        "          ####################\n##########");
  CHECK_THAT(out("cat note"), contains("leave out 59m50s"));
}

TEST_CASE_METHOD(Sandbox, "a tree draws each task of a long chain or a lattice once") {
  const std::string counts =
      "bg-status --tree last >tree; grep -c completed tree; (($(wc -L <tree) < 120))";
  out(madeTasks(10'000, "json_array(printf('b%08x', n - 1))"));
  CHECK(out(counts) == "10000");
  out(madeTasks(300,
                "json_array(printf('b%08x', n - 1), printf('b%08x', max(n - 2, 0)),"
                " printf('b%08x', max(n - 3, 0)))"));
  CHECK(out(counts + "; (($(wc -l <tree) < 1300))") == "300");
  out(madeTasks(2, "json_array(printf('b%08x', 3 - n))"));
  CHECK(out(counts) == "2");
}

}  // namespace bg::test
