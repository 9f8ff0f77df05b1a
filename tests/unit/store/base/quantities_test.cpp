#include "store/base/quantities.hpp"

#include "tests/support/catch.hpp"

namespace bg::test {

TEST_CASE("amounts are rounded down to what people read") {
  CHECK(durationText(3149ms) == "3.1s");
  CHECK(durationText(245s) == "4m05s");
  CHECK(sizeText(1536) == "1.5 KiB");
}

}  // namespace bg::test
