#pragma once

#include <optional>
#include <string>

#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

namespace bg {

/// What a command will do with a task. The more that is, the nearer a task must be to be reached
/// by its name: see Ring.
enum class Intent {
  Look,
  Wait,   ///< Not for another project's task.
  Change  ///< Nor for another owner's.
};

/// Who names a task, and from where.
struct Requester {
  std::string owner;
  std::string directory = ".";
};

struct MeantTask {
  std::string id;
  std::optional<std::string>
      remark;  ///< Whose it is and where, if the name has led away from the requester's own.
};

/// The task's ID and place, and its owner unless that is `owner`.
std::string whoseAndWhere(const Task& task, const std::string& owner);

/// The task that a user's text stands for: "last", the requester's newest in the nearest ring; an
/// ID; a name; or the start of an ID. Throws Error rather than guess, or reach further than
/// `intent` allows.
MeantTask findMeantTask(Database& database, std::string_view text, const Requester& requester,
                        Intent intent);

/// The task as it really is, with its output measured if it runs. If it is lost, this kills what is
/// left of it and records that. Throws if there is no such task.
Task settleAndLoad(Database& database, const std::string& id);

}  // namespace bg
