#include "store/tables/admission.hpp"

#include "tests/unit/store/scratch_store.hpp"

namespace bg::test {
namespace {

Recipe after(const TaskIds& tasks) {
  Recipe recipe;
  for (const std::string& task : tasks) recipe.needs.push_back({task});
  return recipe;
}

}  // namespace

TEST_CASE_METHOD(ScratchStore, "a queue's turn goes by priority and then by age") {
  CHECK(admit({.queue = "q"}).starts);
  const std::string first = lastId;
  const std::string older = add({.queue = "q"});
  const std::string newer = add({.queue = "q"});
  const std::string urgent = add({.queue = "q", .priority = 1});
  CHECK_FALSE(review(urgent).starts);
  CHECK(end(first).wake == TaskIds{urgent});
  CHECK_FALSE(review(older).starts);
  CHECK(review(urgent).starts);
  CHECK(end(urgent).wake == TaskIds{older});
  CHECK(review(newer).watch == TaskIds{older});
  CHECK(review(older).watch == TaskIds{newer});
}

TEST_CASE_METHOD(ScratchStore, "a dependent watches all that it needs, and is woken by the last") {
  TaskIds needed(40);
  for (std::string& id : needed) id = add();
  CHECK(admit(after(needed)).watch == needed);
  const std::string last = needed.back();
  needed.pop_back();
  for (const std::string& id : needed) CHECK(end(id).wake.empty());
  CHECK_FALSE(review(lastId).starts);
  CHECK(end(last).wake == TaskIds{lastId});
  CHECK(review(lastId).starts);
}

TEST_CASE_METHOD(ScratchStore, "one failed dependency decides, before or after the launch") {
  const std::string slow = add();
  const std::string failing = add();
  const std::string early = add(after({slow, failing}));
  CHECK(end(failing, 1).wake == TaskIds{early});
  const std::string why = "Never started: its dependency " + failing + " failed";
  CHECK(review(early).dependencyFailure == why);
  CHECK(admit(after({failing})).dependencyFailure == why);
}

TEST_CASE_METHOD(ScratchStore, "a terminal status is written once") {
  const std::string id = add();
  CHECK(end(id, 3).recorded);
  CHECK_FALSE(end(id, 0).recorded);
  CHECK(review(id).rowEnded);
  CHECK(findTask(database, id).value().outcome.value().exitCode == 3);
}

}  // namespace bg::test
