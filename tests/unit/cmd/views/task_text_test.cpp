#include "cmd/views/task_text.hpp"

#include "store/base/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/unit/awkward_texts.hpp"

namespace bg::test {

TEST_CASE("text is cut by columns") {
  CHECK(widthOf("日本e\u0301") == 5);
  CHECK(clipped("日本語", 4) == "日…");
  CHECK(padded("日本語", 4) == "日… ");
}

TEST_CASE("property: visible text has no control character and fits its cell") {
  for (const std::string& text : awkwardTexts(3000)) {
    const std::string shown = visible(text);
    bool safe = true;
    forEachCharacter(shown, [&](const Character& character) {
      safe = safe && character.codePoint >= 0x20 &&
             (character.codePoint < 0x7F || character.codePoint > 0x9F);
    });
    REQUIRE(safe);
    REQUIRE(widthOf(padded(shown, text.size() % 9)) == text.size() % 9);
  }
}

}  // namespace bg::test
