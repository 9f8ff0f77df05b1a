#include "store/model/task_options.hpp"

#include <set>

#include "runtime/ipc/handoff.hpp"
#include "tests/support/catch.hpp"

namespace bg::test {

TEST_CASE("the table of options names only its own rows, and each key once") {
  std::set<std::string_view> keys;
  for (const TaskOption& option : taskOptions()) {
    INFO(option.spelling);
    CHECK((option.key.empty() || keys.insert(option.key).second));
    CHECK((option.spelling.empty() || findTaskOption(option.name()) == &option));
    CHECK(option.protocol <= kProtocol);
    for (const std::string_view names : {option.needs, option.excludes}) {
      for (const std::string_view name : split(names, ' ')) CHECK(findTaskOption(name) != nullptr);
    }
  }
}

}  // namespace bg::test
