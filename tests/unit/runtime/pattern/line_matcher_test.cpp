#include "runtime/pattern/line_matcher.hpp"

#include <clocale>
#include <random>

#include "runtime/pattern/syntax.hpp"
#include "store/base/strings.hpp"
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
      "a",   "b",     "é",           "日",          " ",       "-",       ".",        "*",
      "+",   "?",     "|",           "(",           ")",       "(a|b)",   "(a*)",     "()",
      "^",   "$",     "{2}",         "{,2}",        "{1,}",    "{0}",     "{2,1}",    "{1,3}",
      "{",   "}",     "[",           "]",           "[^",      "[a-c]",   "[^a]",     "[]a]",
      "[w]", "[é日]", "[[:alpha:]]", "[[:upper:]]", "[[.-.]]", "[[=a=]]", "[[:no:]]", "\\w",
      "\\W", "\\s",   "\\S",         "\\<",         "\\>",     "\\b",     "\\`",      "\\'",
      "\\.", "\\\\",  "\\q",         "\\1"};
  const std::vector<std::string> letters{"a", "a", "b", "é", "É", "日", " ", "—", "-",
                                         "_", "w", "n", "1", ".", "]",  "}", ")", "\\"};
  std::mt19937 random(1);
  std::array<int, 2> answers{};
  for (int round = 0; round < 3000; ++round) {
    const std::string expression = randomText(random, syntax, 6);
    // These are lazy repeats and flags for us.
    if (PosixRegex("[*+?}(]\\?|\\[.*\\\\", "").foundIn(expression)) continue;
    const auto theirs = tryToCompile<PosixRegex>(expression, expression);
    const auto ours = tryToCompile<LineMatcher>(expression);
    CAPTURE(expression);
    REQUIRE((ours == nullptr) == (theirs == nullptr));
    for (int tries = 0; ours && tries < 20; ++tries) {
      const std::string line = randomText(random, letters, 6);
      const bool found = theirs->foundIn(line);
      ++answers.at(found ? 1 : 0);
      if (firstMatch(*ours, line + '\n').has_value() != found) FAIL_CHECK(line << ": " << found);
      // In one piece, the prefilter decides first.
      if (ours->feed(line + '\n').has_value() != found) FAIL_CHECK(line << ", whole: " << found);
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

TEST_CASE("a pattern may be written as for Perl or Python") {
  const auto [expression, yes, no] = GENERATE(table<std::string, std::string, std::string>({
      {R"(port \d+\D)", "port 80.", "port d."},
      {R"(^[\d.]+$)", "1.5", "d."},
      {R"(^[\w-.]+$)", "a-b.c_1", "a\\b"},
      {R"(^[^\s]+$)", "s\\", "a b"},
      {R"(a[\s\S]b[\D])", "a bc", "a b1"},
      {R"(^\[[^\]]+\] x)", "[info] x", "[a]b] x"},
      {R"([/\]x[0-9])", "\\x1", "]x1"},
      {R"(a\tb\x2e[^\n])", "a\tb.n", "a\tbxn"},
      {R"(\Aa\z)", "a", "AaZ"},
      {"(?i)error|été", "An ErRoR", "err or"},
      {"(?i)error|été", "ÉTÉ", "ete"},
      {"(?i)^[a-c]+[^x]$", "aBCy", "abX"},
      {"Fatal|(?i)warn", "WARN", "FATAL"},
      {"(?i:warn)ing", "WARNing", "WARNING"},
      {"(?im)a(?-i)b", "Ab", "AB"},
      {"^(?:ab)+$", "abab", "aba"},
      {"(?P<x>a)(?<y>b)", "ab", "xy"},
      {"a.+?b{2}?", "axbb", "abb"},
      {R"((?:x)(\d)-\1)", "x1-1", "x1-x"},
      {R"((?i)(a+) \1$)", "aa AA", "a b"},
  }));
  CAPTURE(expression);
  LineMatcher matcher(expression);
  CHECK(matcher.feed(no + '\n' + yes + '\n') == yes);
}

TEST_CASE("what a pattern cannot do is refused by name") {
  CHECK_THROWS_WITH(LineMatcher("error(?!s)"), contains("cannot look ahead"));
  CHECK_THROWS_WITH(LineMatcher("a\\nb"), contains("one line at a time"));
  CHECK_THROWS_WITH(LineMatcher("(?x)a"), contains("'(?x)a': (? must start"));
  CHECK_THROWS_WITH(LineMatcher("[^\\S]"), contains("cannot hold"));
  CHECK_THROWS_WITH(LineMatcher("\\p{L}"), contains("[[:alpha:]]"));
}

TEST_CASE("every matching line comes once, with its place, however the output is cut") {
  std::mt19937 random(1);
  const std::vector<std::string> parts{"error",   "err",   "or", "e",  "rror", "fatal",
                                       "\033[1m", "ERROR", "\n", "\n", "é",    "some other words "};
  std::string output;
  while (output.size() < 60'000) output += randomText(random, parts, 9);
  const std::string expression =
      GENERATE("error", "(?i)error|fatal", "é", "(or|al)+e", "^[a-f]{3}");
  const PosixExpression posix = toPosix(expression);
  std::setlocale(LC_CTYPE, "C.UTF-8");
  const PosixRegex oracle(posix.text, expression, posix.ignoresCase.front());
  std::vector<std::pair<int64_t, int64_t>> expected;
  int64_t number = 0;
  for (const std::string_view line : split(output, '\n')) {
    std::string shown(line);
    for (size_t at = 0; (at = shown.find('\033')) != std::string::npos;) shown.erase(at, 4);
    ++number;
    if (oracle.foundIn(shown) || oracle.foundIn(std::string(line)))
      expected.emplace_back(number, line.data() - output.data());
  }
  REQUIRE(expected.size() > 20);
  for (const size_t piece : {1, 7, 100, 100'000}) {
    LineMatcher matcher(expression);
    std::vector<std::pair<int64_t, int64_t>> found;
    for (size_t at = 0; at < output.size(); at += piece) {
      std::string_view bytes = std::string_view(output).substr(at, piece);
      while (const auto line = matcher.next(bytes)) found.emplace_back(line->number, line->offset);
      if (const auto line = matcher.nextUnfinished())
        found.emplace_back(line->number, line->offset);
    }
    if (const auto line = matcher.nextAtEnd()) found.emplace_back(line->number, line->offset);
    CHECK(found == expected);
  }
}

TEST_CASE("a very long line that matches throughout is returned once") {
  const std::string output = std::string(1'000'000, 'a') + "\nb\na\n";
  std::string_view bytes = output;
  LineMatcher matcher("a");
  CHECK(matcher.next(bytes).value().number == 1);
  CHECK(matcher.next(bytes).value().offset == 1'000'003);
  CHECK(bytes.empty());
}

TEST_CASE("a class in one pair of brackets is refused, with the right form") {
  CHECK_THROWS_WITH(LineMatcher("port [:digit:]+"), contains("Write [[:digit:]]"));
  CHECK_THROWS_WITH(LineMatcher("[^:SPACE:]"), contains("Write [^[:space:]]"));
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
