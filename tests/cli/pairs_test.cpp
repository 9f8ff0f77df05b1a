#include "tests/pairs/pairs.hpp"

namespace bg::test {

TEMPLATE_TEST_CASE_SIG("any two options both have their effect, or are refused by name", "",
                       ((int Share), Share), 0, 1, 2, 3, 4, 5, 6, 7) {
  Sandbox sandbox;
  checkPairs(sandbox, shareOfOptions(Share, 8), localOptions());
}

}  // namespace bg::test
