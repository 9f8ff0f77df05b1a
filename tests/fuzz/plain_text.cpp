// Builds on: store_base runtime/output/plain.cpp
#include <algorithm>

#include "runtime/output/plain.hpp"
#include "store/base/text.hpp"
#include "tests/fuzz/target.hpp"

namespace bg::fuzz {
namespace {

void checkPlainText(const std::string& output) {
  const std::string text = plainText(output);
  require(isHarmless(text, "\n\t"), "plain text cannot act on a terminal");
  if (isHarmless(output, "\n\t")) require(text == output, "text without controls is unchanged");

  PlainText plain;
  std::string pieced;
  for (const char& byte : output) pieced += plain.feed({&byte, 1});
  pieced += plain.finish();
  require(isHarmless(pieced, "\n\t"), "no cut lets a control through");
  // Further down, a line may be given out before a redraw has come for it.
  const auto movesDown = [](char byte) { return byte == '\n' || byte == 'B' || byte == 'E'; };
  if (std::ranges::count_if(output, movesDown) <= 100) {
    require(pieced == text, "the text is the same however the output is cut");
  }
}

const Target kPlainText("plain-text", checkPlainText,
                        {"10%\r\033[K\033[1;32mdone\033[0m\n",
                         "a\nb\n\033[2Ax\033[1E\033[3Cy\033[J",
                         "\033]0;title\a\033Pq\033\\é日本\b\xff\t\033(B\033[5G\033[1K"});

}  // namespace
}  // namespace bg::fuzz
