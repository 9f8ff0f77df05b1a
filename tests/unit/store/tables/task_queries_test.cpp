#include "store/tables/task_queries.hpp"

#include <sqlite3.h>

#include <random>

#include "store/tables/notifications.hpp"
#include "store/tables/queues.hpp"
#include "store/tables/task_names.hpp"
#include "tests/unit/store/scratch_store.hpp"

namespace bg::test {
namespace {

TaskIds idsMatching(Database& database, const TaskFilter& filter) {
  TaskIds ids;
  forEachTask(database, filter, [&](const Task& task) {
    ids.push_back(task.id);
    return true;
  });
  return ids;
}

/// Counts the steps of SQLite's virtual machine, which is a query's cost without a clock.
class CountedConnection {
 public:
  explicit CountedConnection(const Home& home) {
    sqlite3_auto_extension(reinterpret_cast<void (*)()>(&countStepsOf));
    database_.emplace(home);
    sqlite3_reset_auto_extension();
    database_->prepare("SELECT 1 FROM tasks");  // Loads the schema.
  }

  int64_t stepsOf(const std::function<void(Database&)>& look) {
    steps_ = 0;
    look(*database_);
    return steps_;
  }

 private:
  static int countStepsOf(sqlite3* connection, char** /*error*/, const void* /*api*/) {
    const auto count = [](void*) {
      ++steps_;
      return 0;
    };
    sqlite3_progress_handler(connection, 1, count, nullptr);
    return SQLITE_OK;
  }

  inline static int64_t steps_ = 0;
  std::optional<Database> database_;
};

}  // namespace

TEST_CASE_METHOD(ScratchStore, "property: every filter lists exactly its matches, newest first") {
  std::mt19937 random(5);
  for (int count = 0; count < 400; ++count) {
    add({.queue = random() % 2 == 0 ? std::optional("q") : std::nullopt},
        random() % 2 == 0 ? "me" : "you");
    if (random() % 5 != 0)
      end(lastId, static_cast<int>(random() % 2), static_cast<int64_t>(random() % 100));
  }
  for (unsigned choice = 0; choice < 128; ++choice) {
    TaskFilter filter;
    for (unsigned status = 0; status < 4; ++status) {
      if ((choice >> status & 1U) != 0) filter.statuses.push_back(static_cast<Status>(status));
    }
    if ((choice & 16U) != 0) filter.owner = "me";
    if ((choice & 32U) != 0) filter.queue = "q";
    if ((choice & 64U) != 0) filter.since = 70;
    TaskIds expected;
    for (const std::string& id : database.column("SELECT id FROM tasks ORDER BY seq DESC")) {
      const Task task = findTask(database, id).value();
      if ((filter.statuses.empty() || std::ranges::count(filter.statuses, task.status()) > 0) &&
          (!filter.owner || task.owner == filter.owner) && (!filter.queue || task.queue) &&
          task.endTime.value_or(70) >= filter.since.value_or(0)) {
        expected.push_back(id);
      }
    }
    INFO(choice);
    CHECK(idsMatching(database, filter) == expected);
  }
}

TEST_CASE_METHOD(ScratchStore, "a list keeps an old task that ends while it is read") {
  const std::string old = add();
  for (int count = 0; count < 100; ++count) end(add(), 0, 50);
  TaskIds listed;
  forEachTask(database, {.since = 10}, [&](const Task& task) {
    end(old, 0, 60);
    listed.push_back(task.id);
    return true;
  });
  CHECK(listed.size() == 101);
  CHECK(listed.back() == old);
}

TEST_CASE_METHOD(ScratchStore, "no list or filter reads the history that it does not show") {
  add();  // An old task that still runs must not drag the rest in.
  end(add());
  database.executeScript(R"sql(
    WITH RECURSIVE numbers(n) AS (SELECT 10 UNION ALL SELECT n + 1 FROM numbers WHERE n < 20000)
    INSERT INTO tasks (id, name, command, argv, cwd, owner, output_path, create_time, status,
                       reason, exit_code, end_time, end_order, collected)
    SELECT printf('b%08x', n), '', '', '', '', 'me', '', 1, 'completed', 'exited', 0, 1, n, 1
    FROM numbers)sql");
  end(add({.queue = "q"}, "you"), 1, 99);

  CountedConnection counted{Home(home())};
  const auto isCheap = [&](const std::function<void(Database&)>& look) {
    return counted.stepsOf(look) < 10'000;
  };
  const std::vector<TaskFilter> filters{{.statuses = {Status::Running}},
                                        {.statuses = {Status::Killed}},
                                        {.statuses = {Status::Running, Status::Failed}},
                                        {.statuses = {Status::Failed}, .owner = "me"},
                                        {.owner = "you"},
                                        {.queue = "q"},
                                        {.owner = "me", .queue = "q"},
                                        {.since = 50},
                                        {.owner = "me", .since = 500}};
  for (const TaskFilter& filter : filters) {
    INFO("filter " << &filter - filters.data());
    CHECK(isCheap([&](Database& store) { idsMatching(store, filter); }));
  }
  CHECK(isCheap([](Database& store) { lastFinishedIds(store, "me", {}, 20); }));
  CHECK(isCheap([](Database& store) { lastFinishedIds(store, std::nullopt, {}, 20); }));
  CHECK(isCheap([](Database& store) { runningTaskIds(store, "me"); }));
  CHECK(isCheap([](Database& store) { uncollectedIds(store, "me", "q"); }));
  CHECK(isCheap([](Database& store) { nearestLastTask(store, {.owner = "me"}, ""); }));
  CHECK(isCheap([](Database& store) { idsWithPrefix(store, "b", 20); }));
  CHECK(isCheap([](Database& store) { nextPending(store, "me", 0, true); }));
  CHECK(isCheap([](Database& store) { findRunningTaskWithKey(store, "k"); }));
  CHECK(isCheap([](Database& store) { listQueues(store); }));
  CHECK_FALSE(isCheap([](Database& store) { idsMatching(store, {.owner = "me"}); }));
}

}  // namespace bg::test
