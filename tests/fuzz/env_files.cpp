// Builds on: runtime_process
#include <algorithm>

#include "runtime/process/env_syntax.hpp"
#include "tests/fuzz/target.hpp"

namespace bg::fuzz {
namespace {

bool readsAs(const std::string& text, const std::vector<EnvStatement>& statements) {
  return std::ranges::equal(parseEnvFile(text, "file"), statements,
                            [](const EnvStatement& one, const EnvStatement& other) {
                              return one.name == other.name && one.value == other.value &&
                                     one.line == other.line;
                            });
}

std::string withEach(std::string_view text, char byte, std::string_view replacement) {
  std::string result;
  for (const char found : text) result += found == byte ? replacement : std::string_view(&found, 1);
  return result;
}

void checkEnvFile(const std::string& input) {
  const auto marked = [](const VariableReference&) { return std::string("?"); };
  require(fillInVariables(withEach(input, '$', "$$"), Dollars::AsInProject, marked) == input,
          "a doubled dollar is text");
  require(fillInVariables(input, Dollars::AsInDotenv, marked) == input ||
              input.find("${") != std::string::npos,
          "only references are filled in");

  const auto statements = accepted([&] { return parseEnvFile(input, "file"); });
  if (!statements) return;
  for (const EnvStatement& statement : *statements) {
    require(!statement.name.empty() && statement.name.find('=') == std::string::npos &&
                (statement.name + statement.value.value_or("")).find('\0') == std::string::npos,
            "an environment can hold each variable");
  }
  if (input.find('\r') != std::string::npos || input.starts_with('\xef')) return;
  require(readsAs("\xef\xbb\xbf" + withEach(input, '\n', "\r\n"), *statements),
          "it reads the same when saved on Windows");
}

const Target kEnvFiles(
    "env-files", checkEnvFile,
    {"# note\nexport A=1 # one\nB = \"two\\n\\\"\nlines\"\n'C'='${A:-x}\\''\nD\n"});

}  // namespace
}  // namespace bg::fuzz
