#include "store/sqlite/database.hpp"

#include "store/base/error.hpp"
#include "store/sqlite/migrations.hpp"
#include "tests/unit/store/scratch_store.hpp"

namespace bg::test {

TEST_CASE_METHOD(ScratchStore, "a transaction that is not committed leaves nothing") {
  {
    const Transaction transaction(database, Transaction::Durability::Synced);
    database.execute("INSERT INTO queues (name) VALUES ('q')");
    CHECK(database.value<int>("SELECT count(*) FROM queues") == 1);
  }
  CHECK(database.value<int>("SELECT count(*) FROM queues") == 0);
}

TEST_CASE_METHOD(ScratchStore, "values keep their bytes, and a statement can be in use twice") {
  const std::string bytes("a\0'\xff", 4);
  Query outer = database.query("SELECT ?", Blob{bytes});
  REQUIRE(outer.next());
  CHECK(database.value<std::string>("SELECT ?", Blob{""}) == "");
  CHECK_FALSE(database.value<std::string>("SELECT ?", std::optional<std::string>()));
  CHECK(outer.take<std::string>() == bytes);
}

TEST_CASE_METHOD(ScratchStore, "a second writer gives up at its deadline, and names the lock") {
  const Transaction held(database, Transaction::Durability::Unsynced);
  Database other{Home(home())};
  CHECK_THROWS_WITH(Transaction(other, Transaction::Durability::Unsynced, 1ms),
                    contains("locks/writer"));
}

TEST_CASE_METHOD(ScratchStore, "a newer schema is refused to tools and not to supervisors") {
  database.executeScript(formatted("PRAGMA user_version = {}", latestSchemaVersion() + 1));
  CHECK_THROWS_WITH(Database(Home(home())), contains("newer than this bg knows"));
  CHECK(Database(Home(home()), Database::Access::Supervisor).exists());
}

TEST_CASE_METHOD(Sandbox, "a missing store reads as empty to a tool, and is gone to a supervisor") {
  Database database{Home(home())};
  CHECK_FALSE(database.exists());
  CHECK(runningTaskIds(database).empty());
  CHECK_THROWS_AS(Database(Home(home()), Database::Access::Supervisor), StoreError);
}

TEST_CASE_METHOD(ScratchStore, "SQLite has its JSON functions") {
  CHECK(database.value<int>(R"(SELECT json_extract('{"a": 7}', '$.a'))") == 7);
}

}  // namespace bg::test
