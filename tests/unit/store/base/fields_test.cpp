#include "store/base/fields.hpp"

#include "store/model/recipe.hpp"
#include "tests/support/catch.hpp"
#include "tests/unit/awkward_texts.hpp"

namespace bg::test {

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
