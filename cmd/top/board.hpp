#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cmd/top/item_browser.hpp"
#include "cmd/top/output_pane.hpp"
#include "cmd/top/screen.hpp"
#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"
#include "store/tables/task_counts.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {

/// What bg-top shows and what its keys do, apart from how that is drawn.
class Board {
 public:
  enum class Mode { Browsing, Filtering, ConfirmingKill };
  enum class Pane { Output, Details, Help };

  /// Lends the terminal to a task. False if the program is to end afterwards.
  using Attach = std::function<bool(const std::string& id)>;

  Board(Database& database, TaskFilter scope, Attach attach)
      : database_(database), scope_(std::move(scope)), attach_(std::move(attach)) {}

  /// Reads the tasks again. A task that a key has chosen stays selected, and listed, wherever its
  /// row moves. Until then, the selection leaves a task that has ended for the top row.
  void reload();

  /// False for a key that ends the program.
  bool press(const Key& key);

  [[nodiscard]] Database& database() const { return database_; }
  [[nodiscard]] const std::vector<Task>& tasks() const { return tasks_; }
  [[nodiscard]] size_t selection() const { return selection_; }
  [[nodiscard]] const Task* selected() const {
    return tasks_.empty() ? nullptr : &tasks_[selection_];
  }
  [[nodiscard]] Mode mode() const { return mode_; }
  [[nodiscard]] Pane pane() const { return pane_; }
  [[nodiscard]] const std::string& filter() const { return filter_; }
  [[nodiscard]] const TaskFilter& scope() const { return scope_; }
  [[nodiscard]] bool showsHistory() const { return history_; }

  /// The question or the result of the last key, if there is one.
  [[nodiscard]] const std::string& notice() const { return notice_; }

  /// Of the whole store, unless a filter is set: then of its matches in the list.
  [[nodiscard]] const FinishedCounts& finished() const { return finished_; }

  /// The items of the selected batch, while it is open.
  std::optional<ItemBrowser>& items() { return items_; }

  /// That of the selected task, or of the selected item. Throws if it cannot be read.
  OutputFile selectedOutput();

  OutputPane& output() { return output_; }
  void resizeOutput(size_t width, size_t height);

 private:
  bool browse(const Key& key);
  void actOnSelected(const Key& key, const Task& task);
  void reorder(const Key& key, const Task& task);
  void rerun(const Task& task);
  void readTasks();
  void editFilter(const Key& key);
  void select(size_t index);
  void selectNextFailure();
  [[nodiscard]] bool matches(const Task& task) const;

  Database& database_;
  TaskFilter scope_;  ///< Only an owner and a place.
  Attach attach_;
  std::vector<Task> tasks_;
  size_t selection_ = 0;
  std::string selectedId_;
  bool chosen_ = false;
  FinishedCounts finished_;
  std::optional<ItemBrowser> items_;
  std::string killCandidate_;
  Mode mode_ = Mode::Browsing;
  Pane pane_ = Pane::Output;
  std::string filter_;
  std::string notice_;
  bool history_ = false;
  OutputPane output_;
  int64_t pageRows_ = 1;
};

}  // namespace bg
