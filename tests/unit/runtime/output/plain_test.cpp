#include "runtime/output/plain.hpp"

#include "tests/support/catch.hpp"

namespace bg::test {

TEST_CASE("plain text is what a terminal would have left, however the bytes are cut") {
  const auto [bytes, expected] = GENERATE(table<std::string, std::string>({
      {"a\r\n\nb\tc", "a\n\nb\tc"},
      {"10%\r50%\rdone\n", "done\n"},
      {"downloading\rok\n", "okwnloading\n"},
      {"downloading\rok\033[K\n", "ok\n"},
      {"wait |\b/\b-", "wait -"},
      {"long\033[2K\033[1Gx", "x"},
      {"head\na 1\nb 1\n\033[2Aa 2\nb 2\n", "head\na 2\nb 2\n"},
      {"a\nb\nc\n\033[2F\033[Jz\n", "a\nz\n"},
      {"\033[9Aa\033[2Cb", "a  b"},
      {"\033[1;31m日本\033[0m\033]0;title\a\033]8;;url\033\\!\a", "日本!"},
      {std::string("a\0b\xff\xe2\x80\xae\xe6", 8), "a\\x00b\uFFFD\\xe2\\x80\\xae\uFFFD"},
  }));
  CHECK(plainText(bytes) == expected);
  PlainText plain;
  std::string text;
  for (const char byte : bytes) text += plain.feed({&byte, 1});
  CHECK(text + plain.finish() == expected);
}

TEST_CASE("plain text holds back only a screenful") {
  PlainText plain;
  CHECK(plain.feed(std::string(1000, '\n')).size() == 900);
  CHECK(plain.feed(std::string(100'000, 'x')).size() == 100'100);
}

}  // namespace bg::test
