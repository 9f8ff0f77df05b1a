#include "cmd/views/task_tree.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "cmd/views/task_text.hpp"
#include "runtime/lookup/lineage.hpp"
#include "runtime/lookup/upstream.hpp"
#include "store/base/format.hpp"
#include "store/base/quantities.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

constexpr size_t kTreeGap = 2;
constexpr size_t kDeepestBranch = 16;
constexpr size_t kNarrowestBar = 10;
constexpr size_t kWidestBar = 30;

std::string_view labelOfNeed(Until until) {
  if (until == Until::Completed) return "";
  return until == Until::Ready ? "[ready] " : "[end] ";
}

std::string treeCell(std::string_view text, size_t width, Colour colour = Colour::None) {
  return width == 0 ? "" : painted(padded(text, width), colour) + std::string(kTreeGap, ' ');
}

size_t widthWithGaps(std::initializer_list<size_t> widths) {
  size_t total = 0;
  for (const size_t width : widths) total += width > 0 ? width + kTreeGap : 0;
  return total;
}

void printWithoutPadding(std::string line) {
  line.erase(line.find_last_not_of(' ') + 1);
  printLine(line);
}

std::string treeDetail(Database& database, const Task& task) {
  std::vector<std::string> parts{
      task.port && task.running() ? formatted("port {}", *task.port) : "",
      detailText(database, task),
      hasPartOfList(task) ? "the other items ran in " + task.rerunOf.value_or("") : ""};
  std::erase(parts, "");
  return joined(parts, "; ");
}

}  // namespace

TaskTree::TaskTree(Database& database)
    : database_(database), terminalWidth_(terminalWidth(STDOUT_FILENO)), now_(unixMillis()) {}

void TaskTree::add(const Task& task) {
  const int64_t end = task.endTime.value_or(now_);
  Node node{.id = task.id,
            .name = visible(task.name),
            .state = std::string(task.phase && task.phase != Phase::Active ? nameOf(*task.phase)
                                                                           : nameOf(task.status())),
            .runTime = runTimeText(task),
            .detail = treeDetail(database_, task),
            .colour = colourOf(task),
            .needs = statedNeeds(task),
            .rerunAs = task.rerunAs,
            .created = task.createTime,
            .started = task.startTime.value_or(end),
            .ready = task.readyTime.value_or(end),
            .ended = end,
            .hasStarted = task.startTime.has_value()};
  if (task.outcome && task.outcome->reason == Reason::Dependency) {
    node.state = "skipped";
    node.colour = Colour::Yellow;
    const std::string error = task.outcome->error.value_or("");
    for (const Need& need : node.needs) {
      if (error.find(need.task) != std::string::npos) node.skippedFor = need.task;
    }
  }
  indexes_.emplace(task.id, nodes_.size());
  nodes_.push_back(std::move(node));
}

TaskTree::Node* TaskTree::find(const std::string& id) {
  const auto found = indexes_.find(id);
  return found == indexes_.end() ? nullptr : &nodes_[found->second];
}

/// Names the task at which each run of skips began.
void TaskTree::explainSkips() {
  std::unordered_map<const Node*, const Node*> causes;
  for (Node& node : nodes_) {
    std::vector<const Node*> path;
    const Node* step = &node;
    while (causes.emplace(step, step).second) {
      path.push_back(step);
      if (const Node* next = find(step->skippedFor.value_or(""))) step = next;
    }
    const Node* cause = causes.at(step);
    for (const Node* skipped : path) causes[skipped] = cause;
    if (cause == &node) continue;
    node.detail =
        formatted("for {}{}", cause->name, node.rerunAs ? "; rerun as " + *node.rerunAs : "");
  }
}

void TaskTree::layOut() {
  std::unordered_set<std::string_view> needed;
  for (const Node& node : nodes_) {
    for (const Need& need : node.needs) needed.insert(need.task);
  }
  for (Node& node : nodes_) {
    if (!needed.contains(node.id)) roots_.push_back(&node);
  }
  // An edit can make a task wait for the end of one that once waited for it. Such a ring has no
  // top.
  for (Node& node : nodes_) roots_.push_back(&node);
  while (!roots_.empty()) {
    Node& root = *roots_.front();
    roots_.pop_front();
    if (std::exchange(root.mark, Mark::Drawn) == Mark::Drawn) continue;
    rows_.push_back({root.name, root.needs.empty() ? "  " : "│ ", root.id, &root});
    layOutNeeds(root, "", 1);
  }
}

/// A branch that would be too deep goes on as a tree of its own, which also bounds the recursion.
void TaskTree::layOutNeeds(const Node& node, const std::string& indent, size_t depth) {
  const size_t deepest =
      terminalWidth_ > 0 ? std::min(terminalWidth_ / 10, kDeepestBranch) : kDeepestBranch;
  for (const Need& need : node.needs) {
    const bool last = &need == &node.needs.back();
    const std::string below = indent + (last ? "  " : "│ ");
    Node* next = find(need.task);
    Row row{.title = formatted("{}{}{}{}", indent, last ? "└─" : "├─", labelOfNeed(need.until),
                               next != nullptr ? next->name : "?"),
            .id = need.task};
    if (next == nullptr) {
      row.reference = "cleaned away";
    } else if (next->mark == Mark::Drawn) {
      row.reference = "see above";
    } else if (next->mark == Mark::Deferred || (depth >= deepest && !next->needs.empty())) {
      row.reference = "see below";
      next->mark = Mark::Deferred;
      roots_.push_front(next);
    } else {
      row.node = next;
      row.indent = below + (next->needs.empty() ? "  " : "│ ");
      next->mark = Mark::Drawn;
    }
    rows_.push_back(row);
    if (row.node != nullptr) layOutNeeds(*row.node, below, depth + 1);
  }
}

TaskTree::Widths TaskTree::chooseWidths() const {
  constexpr size_t kWidestTitle = 60;
  constexpr size_t kUsualTitle = 24;
  constexpr size_t kUsualDetail = 14;
  Widths widths{widthOf("TASK"), widthOf("b12345678"), widthOf("STATUS"), widthOf("TIME"),
                kWidestBar};
  for (const Row& row : rows_) widths.title = std::max(widths.title, widthOf(row.title));
  widths.title = std::min(widths.title, kWidestTitle);
  for (const Node& node : nodes_) {
    widths.state = std::max(widths.state, widthOf(node.state));
    widths.time = std::max(widths.time, widthOf(node.runTime));
  }
  if (terminalWidth_ == 0) return widths;

  const auto roomBeside = [&](size_t other) {
    const size_t used = widthWithGaps({other, widths.id, widths.state, widths.time});
    return terminalWidth_ - std::min(used, terminalWidth_);
  };
  widths.bar = kNarrowestBar;
  for (size_t* dispensable : {&widths.id, &widths.bar, &widths.time}) {
    const size_t least = std::min(widths.title, dispensable == &widths.id ? kUsualTitle : 14);
    if (roomBeside(widths.bar) < least) *dispensable = 0;
  }
  widths.title = std::min(widths.title, roomBeside(widths.bar));
  if (const size_t room = roomBeside(widths.title); widths.bar > 0) {
    widths.bar = std::clamp(room - std::min(room, kUsualDetail), kNarrowestBar, kWidestBar);
  }
  return widths;
}

std::string TaskTree::barOf(const Node& node, const TimeAxis& axis, size_t width) {
  const auto cellAt = [&](int64_t time) {
    return static_cast<size_t>(std::lround(axis.positionOf(time) * static_cast<double>(width)));
  };
  std::string bar;
  size_t filled = 0;
  const auto fill = [&](size_t end, std::string_view letter) {
    for (; filled < std::min(end, width); ++filled) bar += letter;
  };
  // Whatever has run gets a cell, however short it was.
  const size_t start = std::min(cellAt(node.started), node.hasStarted ? width - 1 : width);
  fill(std::min(cellAt(node.created), start), " ");
  fill(start, "·");
  if (node.hasStarted) fill(std::max(cellAt(node.ready), start + 1), "█");
  fill(cellAt(node.ended), "░");
  return bar;
}

/// As much of the text as has room after `used` columns.
std::string TaskTree::fitted(std::string_view text, size_t used) const {
  if (terminalWidth_ == 0) return std::string(text);
  return clipped(text, terminalWidth_ - std::min(used, terminalWidth_));
}

void TaskTree::printRow(const Row& row, const Widths& widths, const TimeAxis& axis) const {
  const size_t title =
      terminalWidth_ > 0 ? widths.title : std::max(widths.title, widthOf(row.title));
  std::string line = treeCell(row.title, title) + treeCell(row.id, widths.id);
  if (row.node == nullptr) {
    line += painted(fitted(row.reference, widthWithGaps({title, widths.id})), Colour::Faint);
    return printWithoutPadding(line);
  }
  const Node& node = *row.node;
  line += treeCell(node.state, widths.state, node.colour) + treeCell(node.runTime, widths.time);
  if (widths.bar > 0) line += treeCell(barOf(node, axis, widths.bar), widths.bar, node.colour);
  const size_t used = widthWithGaps({title, widths.id, widths.state, widths.time, widths.bar});
  if (fitted(node.detail, used) == node.detail) return printWithoutPadding(line + node.detail);
  printWithoutPadding(line);
  printLine(row.indent + painted(fitted(node.detail, widthOf(row.indent)), node.colour));
}

size_t TaskTree::finish() {
  if (nodes_.empty()) return 0;
  explainSkips();
  layOut();
  // A service counts until it is ready. Its days of serving would shrink all else to nothing.
  std::vector<TimeAxis::Span> spans;
  spans.reserve(nodes_.size());
  for (const Node& node : nodes_) spans.push_back({node.created, node.ready});
  const TimeAxis axis(std::move(spans));

  const Widths widths = chooseWidths();
  const std::string scale = formatted("0{:>{}}", durationText(Millis(axis.length())),
                                      std::max<size_t>(widths.bar, 1) - 1);
  const std::string heading = treeCell("TASK", widths.title) + treeCell("ID", widths.id) +
                              treeCell("STATUS", widths.state) + treeCell("TIME", widths.time) +
                              treeCell(scale, widths.bar);
  printLine(painted(trimmed(heading), Colour::Bold));
  for (const Row& row : rows_) printRow(row, widths, axis);
  if (widths.bar > 0 && terminalWidth_ > 0) remark("· waiting  █ at work  ░ ready\n");
  if (widths.bar > 0 && Millis(axis.leftOut()) >= 1s) {
    remark(formatted("The bars leave out {} in which no task waited or worked.\n",
                     durationText(Millis(axis.leftOut()))));
  }
  return nodes_.size();
}

}  // namespace bg
