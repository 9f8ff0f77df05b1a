#include "cmd/top/output_pane.hpp"

#include "tests/support/catch.hpp"

namespace bg::test {

TEST_CASE("top reduces a line of output to plain text") {
  CHECK(plainLine("\033[1;31mred\033[0m\033]0;title\a \033]8;;url\033\\link\033(B\n") ==
        "red link");
  CHECK(plainLine("10%\r50%\r\n") == "50%");
  CHECK(plainLine("日\tx\x01\xff") == "日      x\\x01\uFFFD");
  CHECK(wrappedRows("a日本", 4) == std::vector<std::string>{"a日", "本"});
}

}  // namespace bg::test
