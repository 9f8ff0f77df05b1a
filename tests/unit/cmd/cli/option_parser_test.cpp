#include "cmd/cli/option_parser.hpp"

#include "store/base/strings.hpp"
#include "tests/support/catch.hpp"
#include "tests/unit/awkward_texts.hpp"

namespace bg::test {
namespace {

/// The options that were used, and then the operands.
std::string parsed(std::string_view operand, const std::vector<std::string>& arguments) {
  const std::vector<Option> options{{'w', "wait"}, {'n', "name", "NAME"}};
  std::vector<OptionUse> uses;
  const std::vector<std::string> operands =
      parseArguments({.name = "bg-x", .operand = operand}, options, arguments, uses);
  std::vector<std::string> words;
  words.reserve(uses.size() + operands.size());
  for (const auto& [option, value] : uses) {
    words.push_back(std::string(option->name) + (option->value.empty() ? "" : '<' + value + '>'));
  }
  for (const std::string& word : operands) words.push_back('<' + word + '>');
  return joined(words, " ");
}

}  // namespace

TEST_CASE("options are read in every released spelling") {
  CHECK(parsed("ID", {"a", "-wnx", "b", "--name", "-w", "--name=", "-", "--name=a=b"}) ==
        "wait name<x> name<-w> name<> name<a=b> <a> <b> <->");
  CHECK(parsed("ID", {"-n=", "-n", "", "-n", "--", "--", "-w", "--"}) ==
        "name<=> name<> name<--> <-w> <-->");
  CHECK(parsed("PROGRAM", {"-w", "cat", "-w", "--x=", "--", "++"}) ==
        "wait <cat> <-w> <--x=> <--> <++>");
  CHECK(parsed("PROGRAM", {"--name=", "cat", "--name=", "x"}) == "name<> <cat> <--name=> <x>");
  CHECK(parsed("PROGRAM", {"--", "-w", "--"}) == "<-w> <-->");
  CHECK(parsed("PROGRAM", {"-w", "", "-w"}) == "wait <> <-w>");
}

TEST_CASE("a bad option is named") {
  const std::string operand = GENERATE("ID", "PROGRAM");
  CHECK_THROWS_WITH(parsed(operand, {"--nam=x", "a"}),
                    "Unknown option --nam. Did you mean --name? See bg-x --help");
  CHECK_THROWS_WITH(parsed(operand, {"-wqn"}), "Unknown option -q. See bg-x --help");
  CHECK_THROWS_WITH(parsed(operand, {"-9", "a"}), "Unknown option -9. See bg-x --help");
  CHECK_THROWS_WITH(parsed(operand, {"---"}), "Unknown option ---. See bg-x --help");
  CHECK_THROWS_WITH(parsed(operand, {"-wn"}), "-wn needs a value. See bg-x --help");
  CHECK_THROWS_WITH(parsed(operand, {"--wait=no"}), "--wait takes no value");
}

TEST_CASE("property: values and operands keep their bytes") {
  std::vector<std::string> texts = awkwardTexts(300);
  texts.insert(texts.end(),
               {"[a,b]", "[[:digit:]]", "[]", "{}", "%%", "++", "a,b", "\"a\"", "'a'", "a.b"});
  for (const std::string& text : texts) {
    REQUIRE(parsed("PROGRAM", {"-n", text, "--name=" + text, "p", text}) ==
            "name<" + text + "> name<" + text + "> <p> <" + text + '>');
    REQUIRE(parsed("ID", {"-w", "--", text}) == "wait <" + text + '>');
  }
}

}  // namespace bg::test
