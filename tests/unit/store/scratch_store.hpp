#pragma once

#include "store/base/format.hpp"
#include "store/tables/admission.hpp"
#include "store/tables/task_queries.hpp"
#include "tests/support/sandbox.hpp"

namespace bg::test {

/// A real store, changed through the store's own functions and with no process behind its rows.
class ScratchStore : public Sandbox {
 public:
  /// Admits a task under the next id, which is then `lastId`.
  Admission admit(const Recipe& recipe = {}, const std::string& owner = "me") {
    lastId = formatted("b{:08x}", ++admitted_);
    Task task{.id = lastId,
              .owner = owner,
              .queue = recipe.queue,
              .priority = recipe.priority,
              .supervisor = {.pid = 1}};
    Transaction transaction(database, Transaction::Durability::Unsynced);
    Admission admission = admitTask(transaction, task, recipe, {}, started);
    transaction.commit();
    return admission;
  }

  std::string add(const Recipe& recipe = {}, const std::string& owner = "me") {
    admit(recipe, owner);
    return lastId;
  }

  Admission review(const std::string& id) {
    Transaction transaction(database, Transaction::Durability::Unsynced);
    Admission admission = reviewTask(transaction, id, 0, started);
    transaction.commit();
    return admission;
  }

  Finished end(const std::string& id, int exitCode = 0, int64_t time = 1) {
    Outcome outcome{Reason::Exited, std::nullopt, exitCode};
    if (exitCode != 0) outcome.error = "It failed";
    Transaction transaction(database, Transaction::Durability::Unsynced);
    Finished finished = finishTask(transaction, {.id = id, .outcome = outcome, .endTime = time});
    transaction.commit();
    return finished;
  }

  Database database{Home(home()), Database::Access::Create};
  std::string lastId;

 private:
  static std::optional<Progress> started(const Lease& /*lease*/) {
    return Progress{Phase::Active, 1};
  }

  int admitted_ = 0;
};

}  // namespace bg::test
