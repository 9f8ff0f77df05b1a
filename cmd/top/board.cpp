#include "cmd/top/board.hpp"

#include <map>

#include "cmd/views/task_text.hpp"
#include "runtime/control/edit.hpp"
#include "runtime/control/queue_control.hpp"
#include "runtime/control/rerun.hpp"
#include "runtime/control/restart.hpp"
#include "runtime/control/stop.hpp"
#include "runtime/lookup/listing.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

constexpr size_t kMostHistory = 1000;

/// What is at work, then what waits in the order in which it will start, and then what has ended.
void sortForBoard(Database& database, std::vector<Task>& tasks) {
  std::map<std::string, size_t> turns;
  for (const std::string& id : waitingInOrder(database)) turns.emplace(id, turns.size() + 1);
  const auto rank = [&](const Task& task) -> size_t {
    if (!task.running()) return SIZE_MAX;
    if (task.phase != Phase::Waiting) return 0;
    const auto turn = turns.find(task.id);
    return 1 + (turn == turns.end() ? 0 : turn->second);
  };
  std::ranges::stable_sort(tasks, {}, rank);
}

FinishedCounts finishedAmong(const std::vector<Task>& tasks) {
  const auto count = [&](Status status) {
    return std::ranges::count(tasks, status, &Task::status);
  };
  return {count(Status::Completed), count(Status::Failed), count(Status::Killed)};
}

}  // namespace

bool Board::matches(const Task& task) const {
  if (filter_.empty()) return true;
  const std::string facts =
      joined({task.id, task.name, stateText(task), task.owner, task.queue.value_or("")}, "\n");
  return caseFolded(facts).find(caseFolded(trimmed(filter_))) != std::string::npos;
}

void Board::readTasks() {
  tasks_ = currentTasks(database_, scope_.owner, scope_.place);
  if (!history_) return sortForBoard(database_, tasks_);
  // A running task is listed however old it is, so that the title counts them all.
  std::vector<Task> older = std::exchange(tasks_, {});
  forEachMatch(database_, scope_, [&](const Task& task) {
    tasks_.push_back(task);
    return tasks_.size() < kMostHistory;
  });
  const int64_t oldest = tasks_.empty() ? 0 : tasks_.back().seq;
  std::erase_if(older, [&](const Task& task) { return !task.running() || task.seq >= oldest; });
  std::ranges::move(older, std::back_inserter(tasks_));
}

void Board::reload() {
  readTasks();
  if (chosen_ && std::ranges::count(tasks_, selectedId_, &Task::id) == 0) {
    if (std::optional<Task> task = findTask(database_, selectedId_)) {
      tasks_.push_back(std::move(*task));
    }
  }
  std::erase_if(tasks_, [this](const Task& task) { return !matches(task); });
  finished_ = filter_.empty() && !scope_.place ? countFinished(database_, scope_.owner)
                                               : finishedAmong(tasks_);
  const auto kept = std::ranges::find(tasks_, selectedId_, &Task::id);
  if (kept != tasks_.end() && (chosen_ || kept->running())) {
    select(static_cast<size_t>(kept - tasks_.begin()));
  } else {
    select(chosen_ ? selection_ : 0);
  }
}

void Board::select(size_t index) {
  selection_ = tasks_.empty() ? 0 : std::min(index, tasks_.size() - 1);
  const std::string id = tasks_.empty() ? "" : tasks_[selection_].id;
  if (std::exchange(selectedId_, id) != id) output_.follow();
  if (items_ && items_->batchId() != id) items_.reset();
}

void Board::selectNextFailure() {
  for (size_t step = 1; step <= tasks_.size(); ++step) {
    const size_t index = (selection_ + step) % tasks_.size();
    if (tasks_[index].status() == Status::Failed) return select(index);
  }
  notice_ = "No task in the list has failed";
}

OutputFile Board::selectedOutput() {
  if (!items_) return OutputFile::require(database_.home(), selectedId_);
  return items_->selectedOutput(tasks_.at(selection_));
}

void Board::resizeOutput(size_t width, size_t height) {
  output_.resize(width, height);
  pageRows_ = std::max<int64_t>(1, static_cast<int64_t>(height) - 1);
}

bool Board::press(const Key& key) {
  if (key.kind == Key::Kind::Quit) return false;
  if (key.kind == Key::Kind::Other) return true;
  notice_.clear();
  try {
    if (mode_ == Mode::Browsing) return browse(key);
    if (mode_ == Mode::Filtering) {
      editFilter(key);
    } else if (mode_ = Mode::Browsing; key.is('y') || key.is('Y')) {
      // The task that the question named, wherever the list has moved since.
      requestStop(database_, {killCandidate_}, {});
    }
  } catch (const Error& error) {
    notice_ = visible(error.what());
  }
  return true;
}

bool Board::browse(const Key& key) {
  const auto toggle = [this](Pane pane) { pane_ = pane_ == pane ? Pane::Output : pane; };
  if (key.is('q')) return false;
  const Task* task = selected();
  const bool entersItems = key.kind == Key::Kind::Enter && task != nullptr && task->itemsJson;
  const bool leaves = key.kind == Key::Kind::Escape || key.kind == Key::Kind::Enter;
  const bool attaches = key.is('a') && task != nullptr && task->interactive && task->running();
  const bool switchesList = key.is('A') || (key.is('a') && !attaches);
  chosen_ |= task != nullptr && !key.is('?') && !key.is('h') && !switchesList && !key.is('/');
  if (items_ && items_->press(key)) {
    output_.follow();
  } else if (items_ && leaves && pane_ == Pane::Output) {
    items_.reset();
    output_.follow();
  } else if (entersItems && pane_ == Pane::Output) {
    items_.emplace(database_, task->id).reload(1);
    output_.follow();
  } else if (key.kind == Key::Kind::Up || key.is('k')) {
    select(std::max<size_t>(selection_, 1) - 1);
  } else if (key.kind == Key::Kind::Down || key.is('j')) {
    select(selection_ + 1);
  } else if (key.is('f')) {
    selectNextFailure();
  } else if (key.is('/')) {
    mode_ = Mode::Filtering;
  } else if (key.is('?') || key.is('h')) {
    toggle(Pane::Help);
  } else if (key.is('i') || key.kind == Key::Kind::Enter) {
    toggle(Pane::Details);
  } else if (attaches) {
    return attach_(task->id);
  } else if (switchesList) {
    history_ = !history_;
    reload();
  } else if (key.kind == Key::Kind::Escape) {
    if (std::exchange(pane_, Pane::Output) == Pane::Output) editFilter(key);
  } else if (task != nullptr) {
    actOnSelected(key, Task(*task));
  }
  return true;
}

void Board::actOnSelected(const Key& key, const Task& task) {
  const bool up = key.kind == Key::Kind::PageUp || key.is('b');
  if (up || key.kind == Key::Kind::PageDown || key.is(' ')) {
    output_.scroll(selectedOutput(), up ? -pageRows_ : pageRows_);
  } else if (key.kind == Key::Kind::Home || key.is('g')) {
    output_.toStart();
  } else if (key.kind == Key::Kind::End || key.is('G')) {
    output_.follow();
  } else if (key.is('x') && !task.running()) {
    notice_ = notRunningText(task);
  } else if (key.is('x')) {
    mode_ = Mode::ConfirmingKill;
    killCandidate_ = task.id;
    notice_ = formatted("Kill {} \"{}\"? y/n", task.id, clipped(visible(task.name), 40));
  } else if (key.is('R') && task.running()) {
    requestRestart(database_, task);
    notice_ = "Restarting " + task.id;
  } else if (key.is('r') || key.is('R')) {
    rerun(task);
  } else {
    reorder(key, task);
  }
}

void Board::rerun(const Task& task) {
  if (task.running())
    throw Error(formatted("Cannot rerun {}: it has not ended. R restarts it", task.id));
  const LaunchRequest request = rerunRequest(database_, task.id);
  checkRerun(database_, request);
  const Launch launch = launchTask(database_.home(), request);
  notice_ = formatted("{} {}", launch.instead ? "Its key is held by" : "Started", launch.id);
  selectedId_ = launch.id;
  output_.follow();
  reload();
}

void Board::reorder(const Key& key, const Task& task) {
  if (key.is('H')) {
    (task.held ? releaseTasks : holdTasks)(database_, {task.id});
    notice_ = formatted("{} {}", task.held ? "Released" : "Held", task.id);
  } else if (key.is('F')) {
    moveToFirst(database_, {task.id});
  } else if (key.is('K') || key.is('J')) {
    moveInQueue(database_, task.id, key.is('K') ? Move::Sooner : Move::Later);
  } else {
    return;
  }
  reload();
}

void Board::editFilter(const Key& key) {
  if (key.kind == Key::Kind::Text) {
    filter_ += key.byte;
  } else if (key.kind == Key::Kind::Erase) {
    size_t last = 0;
    forEachCharacter(filter_, [&](const Character& character) { last = character.bytes.size(); });
    filter_.resize(filter_.size() - last);
  } else {
    if (key.kind == Key::Kind::Escape) filter_.clear();
    mode_ = Mode::Browsing;
  }
  reload();
}

}  // namespace bg
