#include "tests/support/sandbox.hpp"

namespace bg::test {

TEST_CASE_METHOD(Sandbox, "a script without its run bit gets the line that mends it") {
  out("mkdir bin; echo 'echo ran' | tee 'my job' >bin/tool");
  CHECK_THAT(err(126, "PATH=$PWD/bin:$PATH bg-run tool"),
             contains("chmod +x " + work() + "/bin/tool"));
  CHECK_THAT(err(126, "bg-run ./bin"), !contains("chmod"));
  finish("a", "--each <(echo x) bin/tool");
  CHECK_THAT(out("sql 'SELECT error FROM items'"), contains("chmod +x " + work() + "/bin/tool"));
  CHECK(out(R"sh(exits 126 bg-run './my job' >/dev/null 2>error
    (cd /; eval "$(grep -o 'chmod +x.*' "$OLDPWD/error")"); bg-run -w './my job')sh") == "ran");
}

TEST_CASE_METHOD(Sandbox, "a class in one pair of brackets is refused by every wait for a line") {
  CHECK_THAT(err(125, "bg-run --ready 'port [:digit:]+' true"), contains("[[:digit:]]"));
  finish("a", "true");
  CHECK_THAT(sh("bg-wait --for-output 'port [:digit:]+' $a").err, contains("[[:digit:]]"));
}

}  // namespace bg::test
