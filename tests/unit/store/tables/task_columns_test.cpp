#include "store/tables/task_columns.hpp"

#include <set>

#include "tests/unit/store/scratch_store.hpp"

namespace bg::test {

TEST_CASE_METHOD(ScratchStore, "the table of columns has those of the schema") {
  const TaskIds stored = database.column("SELECT name FROM pragma_table_info('tasks')");
  std::set<std::string> known{"recipe"};  // Only statements of its own use it.
  for (const TaskColumn& column : taskColumns()) CHECK(known.emplace(column.name).second);
  CHECK(known == std::set(stored.begin(), stored.end()));
}

TEST_CASE_METHOD(ScratchStore,
                 "each member of a task reaches the column of its name, and returns") {
  Task task{.id = "b00000001",
            .name = "n",
            .description = "d",
            .command = "c",
            .cwd = "/w",
            .owner = "o",
            .outputPath = Home(home()).output("b00000001"),
            .createTime = 1,
            .timeoutSeconds = 2.5,
            .isAgent = true,
            .queue = "q",
            .priority = -3,
            .key = "k",
            .supervisor = {"boot", 4, 5, 6, 7},
            .phase = Phase::Active,
            .attempt = 8,
            .notBefore = 9,
            .startTime = 10,
            .placement = {11, 12}};
  Transaction transaction(database, Transaction::Durability::Unsynced);
  insertTask(transaction, task, {});
  task.outcome = {Reason::Signaled, "e", std::nullopt, "SIGHUP"};
  task.endTime = 13;
  task.placement = {11, 12, 14, "node"};
  task.output = {17, 16, 15};
  task.usage = {18, 19, 20};
  finishTask(transaction, task);
  transaction.commit();

  CHECK(
      out("sql 'SELECT name, description, command, cwd, owner, create_time, timeout_seconds,"
          " priority, pid_namespace, supervisor_pid, supervisor_start, session_mark, attempt,"
          " not_before, start_time, pid, output_pipe, end_time, slurm_job_id, bytes_unsaved,"
          " bytes_dropped, bytes_written, user_cpu_ms, system_cpu_ms, max_rss_kib, status,"
          " reason, error, exit_code, signal FROM tasks'") ==
      "n|d|c|/w|o|1|2.5|-3|4|5|6|7|8|9|10|11|12|13|14|15|16|17|18|19|20|failed|signaled|e||SIGHUP");
  task.phase.reset();
  task.endOrder = 1;
  task.pending = true;
  const Task read = findTask(database, task.id).value();
  for (const TaskColumn& column : taskColumns()) {
    INFO(column.name);
    CHECK((column.get(read) == column.get(task)));
  }
}

}  // namespace bg::test
