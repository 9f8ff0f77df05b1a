#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "cmd/agents/hook/conversation.hpp"
#include "store/sqlite/database.hpp"

namespace bg {

/// One line that names some tasks to the model. It goes with the next bundle, and wakes nobody.
struct Remark {
  std::string_view name;
  std::string_view preamble;
  /// Whether it is still true of a task that was noted for it.
  bool (*holds)(const Task& task, const std::string& owner);
};

extern const Remark kStoppedRemark;
extern const Remark kInheritedRemark;
extern const Remark kRunningRemark;

/// Null if `name` is not a remark's.
const Remark* findRemark(std::string_view name);

/// The remark about those of the tasks that it holds for. Empty if there is none.
std::string remarkLine(Database& database, const Remark& remark, const TaskIds& ids,
                       const std::string& owner);

struct DueRemarks {
  std::vector<std::string> names;
  std::string text;
};

/// Those that have been noted for the conversation, but for the names in `except`.
DueRemarks dueRemarks(Database& database, const Conversation& conversation,
                      const std::vector<std::string>& except = {});

/// The line that reminds the model, after compaction, of the tasks that run. Empty if none does.
std::string runningLine(Database& database, const std::string& owner);

/// The first few, each as its ID and its name, which `spelled` makes safe for the reader.
std::string namedTasks(const std::vector<Task>& tasks, std::string (*spelled)(std::string_view));

}  // namespace bg
