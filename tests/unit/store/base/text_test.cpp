#include "store/base/text.hpp"

#include <fstream>

#include "tests/support/sandbox.hpp"
#include "tests/unit/awkward_texts.hpp"

namespace bg::test {

TEST_CASE("text is made visible, and quoted") {
  CHECK(visible("a\tb\n\x1b[0m\xff\u009B é") == "a\\tb\\n\\x1b[0m\uFFFD\\xc2\\x9b é");
  CHECK(abbreviated("héllo", 3) == "hé…");
  CHECK(shellQuoted({"A=b", "c=d", "", "it's"}) == R"('A=b' c=d '' 'it'\''s')");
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

}  // namespace bg::test
