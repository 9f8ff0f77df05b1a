#include "runtime/pattern/line_matcher.hpp"

#include <clocale>
#include <random>

#include "tests/support/catch.hpp"

namespace bg::test {
namespace {

std::string randomText(std::mt19937& random, const std::vector<std::string>& parts, size_t most) {
  std::string text;
  for (size_t left = random() % (most + 1); left > 0; --left)
    text += parts[random() % parts.size()];
  return text;
}

/// Feeds a byte at a time, as the worst of readers would.
std::optional<std::string> firstMatch(LineMatcher& matcher, std::string_view output) {
  matcher.reset();
  for (const char& byte : output) {
    if (std::optional<std::string> line = matcher.feed({&byte, 1})) return line;
  }
  return matcher.finish();
}

template <typename Compiled, typename... Arguments>
std::unique_ptr<Compiled> tryToCompile(const Arguments&... arguments) {
  try {
    return std::make_unique<Compiled>(arguments...);
  } catch (const UsageError&) {
    return nullptr;
  }
}

}  // namespace

TEST_CASE("a line matcher accepts, refuses and matches what the C library does") {
  REQUIRE(std::setlocale(LC_CTYPE, "C.UTF-8") != nullptr);
  const std::vector<std::string> syntax{
      "a",     "b",     "é",           "日",          " ",       "-",       ".",        "*",
      "+",     "?",     "|",           "(",           ")",       "(a|b)",   "(a*)",     "()",
      "^",     "$",     "{2}",         "{,2}",        "{1,}",    "{0}",     "{2,1}",    "{1,3}",
      "{",     "}",     "[",           "]",           "[^",      "[a-c]",   "[^a]",     "[]a]",
      "[\\w]", "[é日]", "[[:alpha:]]", "[[:upper:]]", "[[.-.]]", "[[=a=]]", "[[:no:]]", "\\w",
      "\\W",   "\\s",   "\\S",         "\\<",         "\\>",     "\\b",     "\\`",      "\\'",
      "\\.",   "\\\\",  "\\n",         "\\1"};
  const std::vector<std::string> letters{"a", "a", "b", "é", "É", "日", " ", "—", "-",
                                         "_", "w", "n", "1", ".", "]",  "}", ")", "\\"};
  std::mt19937 random(1);
  std::array<int, 2> answers{};
  for (int round = 0; round < 3000; ++round) {
    const std::string expression = randomText(random, syntax, 6);
    const auto theirs = tryToCompile<PosixRegex>(expression, expression);
    const auto ours = tryToCompile<LineMatcher>(expression);
    CAPTURE(expression);
    REQUIRE((ours == nullptr) == (theirs == nullptr));
    for (int tries = 0; ours && tries < 20; ++tries) {
      const std::string line = randomText(random, letters, 6);
      const bool found = theirs->foundIn(line);
      ++answers.at(found ? 1 : 0);
      if (firstMatch(*ours, line + '\n').has_value() != found) FAIL_CHECK(line << ": " << found);
    }
  }
  CHECK(std::min(answers[0], answers[1]) > 2500);
}

TEST_CASE("a line matcher sees a line as its bytes and as it is shown") {
  const auto [expression, output, line] = GENERATE(table<std::string, std::string, std::string>({
      {"^b$", "a\nb\r\nc\n", "b"},
      {"^b$", "a\nb", "b"},
      {"^$", "a\n", "none"},
      {"a\\Bb", "a b\nab\n", "ab"},
      {"^ready on", "\033[32mready\033[0m on 80\n", "ready on 80"},
      {"32m", "\033[32mready\n", "\033[32mready"},
      {"^50%$", "10%\r50%\rdone\n", "50%"},
      {"^caf. open", "caf\351 open\n", "caf\uFFFD open"},
      {"caf\351", "caf\351\n", "caf\351"},
      {"^(.+) \\1$", "a b\n\033[1mé é\n", "é é"},
  }));
  LineMatcher matcher(expression);
  CHECK(firstMatch(matcher, output).value_or("none") == line);
  CHECK(matcher.isLinear() == (expression.find("\\1") == std::string::npos));
}

TEST_CASE("the end of an unfinished line is not the end of a line") {
  LineMatcher matcher(GENERATE("port 80$|Password|^é", "port 80$|Pa(s)\\1word|^é"));
  CHECK(!matcher.feed("port 80"));
  CHECK(!matcher.unfinished());
  CHECK(!matcher.feed("80\n\xc3"));
  CHECK(!matcher.unfinished());
  CHECK(!matcher.feed("\xa9"));
  CHECK(matcher.unfinished() == "é");
  matcher.reset();
  CHECK(!matcher.feed("Pass\033[1mword"));
  CHECK(matcher.unfinished() == "Password");
}

TEST_CASE("a line of any length is searched whole") {
  const std::string line = "step " + std::string(1'000'000, 'a') + " done\n";
  CHECK(LineMatcher("^step.*done$").feed(line).value_or("").ends_with("a done"));
  CHECK(!LineMatcher("[a-z]+ ready|^a|(a*)*b").feed(line));

  // More states than are remembered at once.
  std::mt19937 random(1);
  std::string noise;
  while (noise.size() < 10'000) noise += random() % 2 == 0 ? 'a' : 'b';
  LineMatcher matcher("^x.*a.{20}c");
  CHECK(!matcher.feed('x' + noise + std::string(21, 'b') + "c\n"));
  CHECK(matcher.feed('x' + noise + 'a' + std::string(20, 'b') + "c\n"));
}

TEST_CASE("a class in one pair of brackets is refused, with the right form") {
  CHECK_THROWS_WITH(LineMatcher("port [:digit:]+"), contains("Write [[:digit:]]"));
  CHECK_THROWS_WITH(LineMatcher("[^:SPACE:]"), contains("Write [^[:space:]]"));
  CHECK_THROWS_WITH(LineMatcher("\\D"), contains("Write [^0-9]"));
  for (const char* fine : {"[[:digit:]]", "[:]", "[::]", "[:0-9:]", "\\[:digit:]"}) {
    CHECK(LineMatcher(fine).feed("8 [:digit:]\n"));
  }
}

TEST_CASE("an expression that is too large is refused, and a slow one ends at its deadline") {
  CHECK_THROWS_WITH(LineMatcher(std::string(30'000, '(')), contains("nest over 250 deep"));
  CHECK_THROWS_WITH(LineMatcher("((a{999}){999}){999}"), contains("over 100000 parts"));
  const std::string line = std::string(40'000, 'a') + "cb\n";
  CHECK_THROWS_AS(LineMatcher("a{30000}b", now() + 20ms).feed(line), SearchTimedOut);
  CHECK_THROWS_AS(LineMatcher("(a*)(a*)\\1\\2b", now() + 20ms).feed(line), SearchTimedOut);
}

}  // namespace bg::test
