#include "store/base/text.hpp"

#include <fstream>
#include <random>

#include "cmd/views/task_text.hpp"
#include "runtime/delivery/message.hpp"
#include "store/base/fields.hpp"
#include "store/base/quantities.hpp"
#include "store/model/recipe.hpp"
#include "tests/support/sandbox.hpp"

namespace bg::test {
namespace {

/// Strings made of what breaks quoting and escaping, and of any other byte but NUL.
std::vector<std::string> awkwardTexts(size_t count) {
  const std::vector<std::string> pieces{"'",
                                        "\"",
                                        "\\",
                                        "$x",
                                        "`",
                                        "\n",
                                        "\r",
                                        " ",
                                        "=",
                                        "<",
                                        "&",
                                        "]]>",
                                        "~",
                                        "!",
                                        "*",
                                        "é",
                                        "日",
                                        "\U0001F600",
                                        "\u009B",
                                        "\u202E",
                                        "\xEF\xBF\xBF",
                                        "\xED\xA0\x80",
                                        "\xC0\x80",
                                        "a",
                                        "7"};
  std::mt19937 random(3);
  std::vector<std::string> texts(count);
  for (std::string& text : texts) {
    for (auto length = random() % 8; length > 0; --length) {
      text += random() % 4 == 0 ? std::string(1, static_cast<char>(1 + random() % 255))
                                : pieces[random() % pieces.size()];
    }
  }
  return texts;
}

}  // namespace

TEST_CASE("text is made visible, and cut by columns") {
  CHECK(visible("a\tb\n\x1b[0m\xff\u009B é") == "a\\tb\\n\\x1b[0m\uFFFD\\xc2\\x9b é");
  CHECK(widthOf("日本e\u0301") == 5);
  CHECK(clipped("日本語", 4) == "日…");
  CHECK(padded("日本語", 4) == "日… ");
  CHECK(abbreviated("héllo", 3) == "hé…");
  CHECK(shellQuoted({"A=b", "c=d", "", "it's"}) == R"('A=b' c=d '' 'it'\''s')");
  CHECK(durationText(3149ms) == "3.1s");
  CHECK(durationText(245s) == "4m05s");
  CHECK(sizeText(1536) == "1.5 KiB");
}

TEST_CASE_METHOD(Sandbox, "property: shells read a quoted command back exactly") {
  std::vector<std::string> words = awkwardTexts(3000);
  std::string expected;
  for (const std::string& word : words) expected += word + '\0';
  words.insert(words.begin(), {"printf", "%s\\0"});
  std::ofstream(work() + "/script") << shellQuoted(words);
  CHECK(out("wc -l <script") == "0");
  CHECK((out("bash script") == expected));
  CHECK((out("zsh -f script") == expected));
}

TEST_CASE_METHOD(Sandbox, "property: a notification is well-formed whatever its text") {
  std::string document;
  for (const std::string& text : awkwardTexts(3000)) {
    Task task{.id = "b00000000", .name = text, .outputPath = text};
    task.outcome = {Reason::Lost, text};
    document += notificationXml(task);
  }
  std::ofstream(work() + "/all.xml") << "<all>" << document << "</all>";
  CHECK(out("xmllint --xpath 'count(/all/*/*)' all.xml") == "21000");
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

TEST_CASE("property: a recipe keeps any bytes, and skips keys from a later release") {
  const Recipe recipe{.argv = awkwardTexts(500), .name = "", .timeout = 5ms, .notify = false};
  const auto read = decodeFields<Recipe>(encodeFields(recipe) + std::string("argument=x\0", 11));
  CHECK(read.argv == recipe.argv);
  CHECK(read.name == "");
  CHECK_FALSE(read.description);
  CHECK(read.timeout == 5ms);
  CHECK_FALSE(read.notify);
}

}  // namespace bg::test
