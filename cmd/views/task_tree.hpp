#pragma once

#include <deque>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "cmd/cli/console.hpp"
#include "cmd/views/time_axis.hpp"
#include "store/model/recipe.hpp"
#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

namespace bg {

/// Prints tasks as trees, each above those that it needs, with bars for their times. It fits a
/// terminal; through a pipe nothing is cut.
class TaskTree {
 public:
  explicit TaskTree(Database& database);

  /// Each task once. One that is needed and never added counts as cleaned away.
  void add(const Task& task);

  /// Returns the number of tasks.
  size_t finish();

 private:
  enum class Mark { Unseen, Deferred, Drawn };

  struct Node {
    std::string id;
    std::string name;
    std::string state;
    std::string runTime;
    std::string detail;
    Colour colour = Colour::None;
    std::vector<Need> needs;
    std::optional<std::string> skippedFor;  ///< The dependency that kept it from starting.
    std::optional<std::string> rerunAs;
    int64_t created = 0;
    int64_t started = 0;  ///< Its end, if it has not started.
    int64_t ready = 0;    ///< Its end, if it has not been ready.
    int64_t ended = 0;    ///< Now, if it runs.
    bool hasStarted = false;
    Mark mark = Mark::Unseen;
  };

  struct Row {
    std::string title;   ///< The branches and the name.
    std::string indent;  ///< The branches of a line below it.
    std::string id;
    const Node* node = nullptr;  ///< Not for one that is only referred to.
    std::string_view reference;
  };

  /// 0 for a column that is left out.
  struct Widths {
    size_t title = 0;
    size_t id = 0;
    size_t state = 0;
    size_t time = 0;
    size_t bar = 0;
  };

  Node* find(const std::string& id);
  void explainSkips();
  void layOut();
  void layOutNeeds(const Node& node, const std::string& indent, size_t depth);
  [[nodiscard]] Widths chooseWidths() const;
  static std::string barOf(const Node& node, const TimeAxis& axis, size_t width);
  void printRow(const Row& row, const Widths& widths, const TimeAxis& axis) const;
  [[nodiscard]] std::string fitted(std::string_view text, size_t used) const;

  Database& database_;
  size_t terminalWidth_;
  int64_t now_;
  std::vector<Node> nodes_;
  std::unordered_map<std::string, size_t> indexes_;
  std::deque<Node*> roots_;  ///< Still to be laid out.
  std::vector<Row> rows_;
};

}  // namespace bg
