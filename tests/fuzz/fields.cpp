// Builds on: store_model
#include "store/base/fields.hpp"

#include "store/model/recipe.hpp"
#include "tests/fuzz/target.hpp"

namespace bg::fuzz {
namespace {

using namespace std::string_literals;

void checkFields(const std::string& input) {
  const std::string stored = encodeFields(decodeFields<Recipe>(input));
  require(encodeFields(decodeFields<Recipe>(stored)) == stored, "a recipe reads as it was written");
  require(encodeFields(decodeFields<Recipe>("from-a-later-release=1\0"s + input)) == stored,
          "an unknown key changes nothing");

  Recipe recipe;
  for (const std::string_view word : split(input, '\0')) recipe.argv.emplace_back(word);
  if (!recipe.argv.empty()) recipe.name = recipe.cwd = recipe.argv.back();
  const auto read = decodeFields<Recipe>(encodeFields(recipe));
  require(read.argv == recipe.argv && read.cwd == recipe.cwd && read.name == recipe.name,
          "any bytes but NUL stay as they are");
  require(encodeFields(read) == encodeFields(recipe), "no value becomes another field");
}

const Target kFields("fields", checkFields,
                     {encodeFields(Recipe{}),
                      "arg=sh\0arg=\0arg=a=b\n\xff\0name=x\0timeout=1500\0restart=2\0at=-1\0"s});

}  // namespace
}  // namespace bg::fuzz
