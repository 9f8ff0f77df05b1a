#include "cmd/top/board.hpp"

#include "cmd/run/run_options.hpp"
#include "cmd/views/task_text.hpp"
#include "runtime/control/stop.hpp"
#include "runtime/tasks/listing.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

constexpr size_t kMostHistory = 1000;

}  // namespace

bool Board::matches(const Task& task) const {
  if (filter_.empty()) return true;
  const std::string facts =
      joined({task.id, task.name, stateText(task), task.owner, task.queue.value_or("")}, "\n");
  return caseFolded(facts).find(caseFolded(trimmed(filter_))) != std::string::npos;
}

void Board::reload() {
  tasks_.clear();
  if (history_) {
    size_t seen = 0;
    forEachMatch(database_, {.owner = owner_}, [&](const Task& task) {
      tasks_.push_back(task);
      return ++seen < kMostHistory;
    });
  } else {
    tasks_ = currentTasks(database_, owner_);
    // What is at work comes first, and then what waits, in the order of its launch.
    const auto ended =
        std::stable_partition(tasks_.begin(), tasks_.end(), std::mem_fn(&Task::running));
    std::reverse(
        std::stable_partition(tasks_.begin(), ended,
                              [](const Task& task) { return task.phase != Phase::Waiting; }),
        ended);
  }
  std::erase_if(tasks_, [this](const Task& task) { return !matches(task); });
  const auto kept = std::find_if(tasks_.begin(), tasks_.end(),
                                 [this](const Task& task) { return task.id == selectedId_; });
  select(kept == tasks_.end() ? selection_ : static_cast<size_t>(kept - tasks_.begin()));
}

void Board::select(size_t index) {
  selection_ = tasks_.empty() ? 0 : std::min(index, tasks_.size() - 1);
  const std::string id = tasks_.empty() ? "" : tasks_[selection_].id;
  if (std::exchange(selectedId_, id) != id) output_.follow();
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
  if (key.kind == Key::Kind::Up || key.is('k')) {
    select(std::max<size_t>(selection_, 1) - 1);
  } else if (key.kind == Key::Kind::Down || key.is('j')) {
    select(selection_ + 1);
  } else if (key.is('/')) {
    mode_ = Mode::Filtering;
  } else if (key.is('?') || key.is('h')) {
    toggle(Pane::Help);
  } else if (key.is('i') || key.kind == Key::Kind::Enter) {
    toggle(Pane::Details);
  } else if (key.is('a')) {
    history_ = !history_;
    reload();
  } else if (key.kind == Key::Kind::Escape) {
    if (std::exchange(pane_, Pane::Output) == Pane::Output) editFilter(key);
  } else if (selected() != nullptr) {
    actOnSelected(key, Task(*selected()));
  }
  return true;
}

void Board::actOnSelected(const Key& key, const Task& task) {
  const bool up = key.kind == Key::Kind::PageUp || key.is('b');
  if (up || key.kind == Key::Kind::PageDown || key.is(' ')) {
    output_.scroll(OutputFile::require(database_.home(), task.id), up ? -pageRows_ : pageRows_);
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
  } else if (key.is('r')) {
    const Launch launch = launchTask(database_.home(), rerunRequest(database_, task.id));
    notice_ =
        formatted("{} {}", launch.keyWasRunning ? "Its key is held by" : "Started", launch.id);
    selectedId_ = launch.id;
    output_.follow();
    reload();
  }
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
