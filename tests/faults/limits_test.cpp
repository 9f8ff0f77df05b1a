#include "tests/support/sandbox.hpp"

namespace bg::test {

TEST_CASE_METHOD(Sandbox,
                 "a descriptor limit gives a working launch or a cause, never half a task") {
  SKIP_UNLESS(!sanitized(), "the sanitizers need descriptors of their own");
  finish("first", "true");
  int refused = 0;
  for (int limit = 4; limit <= 20; ++limit) {
    set("limit", std::to_string(limit));
    const Result launch = sh("ulimit -n $limit; exec bg-run -n $limit touch ran-$limit");
    INFO("limit " << limit << ": " << launch.err);
    if (launch.code == 0) {
      CHECK(code("bg-wait -t 10 last && test -e ran-$limit") == 0);
    } else {
      ++refused;
      CHECK(launch.code == 125);
      CHECK_THAT(launch.err, contains("Too many open files"));
      CHECK(code("test -e ran-$limit") == 1);
    }
  }
  CHECK((refused > 0 && refused < 15));
  CHECK(out("ls $BG_HOME/output | wc -l") == out("sql 'SELECT count(*) FROM tasks'"));
}

}  // namespace bg::test
