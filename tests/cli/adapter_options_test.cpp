#include "tests/support/sandbox.hpp"

// Options that exist for the adapters of agent hosts.

namespace bg::test {

TEST_CASE_METHOD(Sandbox, "inbox records a failed delivery, which stays pending") {
  const std::string id = finish("a", "true");
  CHECK(out("bg-inbox --nack 'no route' $a; field $a notified deliveryError") == "false no route");
  CHECK_THAT(out("cat $BG_HOME/bg.log"), contains(id) && contains("no route"));
  CHECK_THAT(out("bg-inbox"), contains(id));
  CHECK(out("bg-inbox --nack late $a; field $a notified deliveryError") == "true no route");
  start("b", "gate b");
  CHECK_THAT(err(1, "bg-inbox --nack why $b"), contains("no notification yet"));
}

TEST_CASE_METHOD(Sandbox, "result gives a file in place of text above the inline limit") {
  finish("a", "-c 'printf abcd >$BG_RESULT_FILE'");
  CHECK(out("bg-result --json --inline-limit 4 $a | jq -c '[.result, .path]'") ==
        R"(["abcd",null])");
  CHECK(out("cat $(bg-result --json --inline-limit 3 $a | jq -r '.result // .path')") == "abcd");
  CHECK_THAT(err(2, "bg-result --inline-limit 3 $a"), contains("needs --json"));
}

}  // namespace bg::test
