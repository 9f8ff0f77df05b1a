#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cmd/top/output_pane.hpp"
#include "cmd/top/screen.hpp"
#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

namespace bg {

/// What bg-top shows and what its keys do, apart from how that is drawn.
class Board {
 public:
  enum class Mode { Browsing, Filtering, ConfirmingKill };
  enum class Pane { Output, Details, Help };

  Board(Database& database, std::optional<std::string> owner)
      : database_(database), owner_(std::move(owner)) {}

  /// Reads the tasks again. The selection stays on its task.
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
  [[nodiscard]] bool showsHistory() const { return history_; }

  /// The question or the result of the last key, if there is one.
  [[nodiscard]] const std::string& notice() const { return notice_; }

  OutputPane& output() { return output_; }
  void resizeOutput(size_t width, size_t height);

 private:
  bool browse(const Key& key);
  void actOnSelected(const Key& key, const Task& task);
  void editFilter(const Key& key);
  void select(size_t index);
  [[nodiscard]] bool matches(const Task& task) const;

  Database& database_;
  std::optional<std::string> owner_;
  std::vector<Task> tasks_;
  size_t selection_ = 0;
  std::string selectedId_;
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
