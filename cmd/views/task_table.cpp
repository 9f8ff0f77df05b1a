#include "cmd/views/task_table.hpp"

#include <unistd.h>

#include "cmd/views/project_labels.hpp"
#include "cmd/views/task_text.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

constexpr size_t kRowsThatSetWidths = 500;
constexpr size_t kGap = 2;
constexpr size_t kWidestOwner = 12;
constexpr size_t kWidestNameInAPipe = 40;
constexpr size_t kLeastForNameAndDetail = 44;

}  // namespace

TaskTable::TaskTable(Database& database)
    : database_(database),
      terminalWidth_(terminalWidth(STDOUT_FILENO)),
      today_(timeText(unixMillis(), "%F")),
      waiting_{{{"ID", "STATUS", "ADDED", "TIME", "OWNER", "PROJECT", "PORT", "NAME", "DETAIL"}}} {}

void TaskTable::add(const Task& task) {
  const bool today = timeText(task.createTime, "%F") == today_;
  waiting_.push_back(
      {{task.id, stateText(task), timeText(task.createTime, today ? "%H:%M" : "%b %d"),
        runTimeText(task), visible(task.owner), "", portText(task), visible(task.name),
        detailText(database_, task)},
       colourOf(task),
       task.origin.project});
  if (widths_[kId] > 0) completeLateRow(waiting_.back());
  if (++count_ >= kRowsThatSetWidths) printWaitingRows();
}

size_t TaskTable::finish() {
  if (count_ > 0) printWaitingRows();
  return count_;
}

void TaskTable::printWaitingRows() {
  bool heading = widths_[kId] == 0;
  if (heading) chooseWidths();
  for (const Row& row : waiting_) printRow(row, std::exchange(heading, false));
  waiting_.clear();
}

void TaskTable::labelProjects() {
  std::set<std::string> projects;
  for (const Row& row : waiting_) {
    if (row.project) projects.insert(*row.project);
  }
  projectLabels_ = projectLabels(projects);
  for (Row& row : waiting_) {
    if (row.project) row.cells[kProject] = projectLabels_.at(*row.project);
  }
}

/// What the columns were not chosen for goes into the detail.
void TaskTable::completeLateRow(Row& row) const {
  std::vector<std::string> parts;
  if (widths_[kPort] == 0 && !row.cells[kPort].empty()) parts.push_back("port " + row.cells[kPort]);
  if (row.project && projectLabels_.contains(*row.project)) {
    row.cells[kProject] = projectLabels_.at(*row.project);
  } else if (row.project && !projectLabels_.empty()) {
    parts.push_back("in " + visible(*row.project));
  }
  if (!row.cells[kDetail].empty()) parts.push_back(row.cells[kDetail]);
  row.cells[kDetail] = joined(parts, "; ");
}

void TaskTable::chooseWidths() {
  labelProjects();
  bool anyPort = false;
  bool ownersDiffer = false;
  bool anyDetail = false;
  for (const Row& row : waiting_) {
    for (size_t column = 0; column < kColumns; ++column) {
      widths_[column] = std::max(widths_[column], widthOf(row.cells[column]));
    }
    if (&row == waiting_.data()) continue;
    ownersDiffer |= row.cells[kOwner] != waiting_.back().cells[kOwner];
    anyDetail |= !row.cells[kDetail].empty();
    anyPort |= !row.cells[kPort].empty();
  }
  widths_[kPort] = anyPort ? widthOf("65535") : 0;
  if (projectLabels_.size() < 2) widths_[kProject] = 0;
  // Rows that are still to come may have what these do not.
  if (count_ >= kRowsThatSetWidths) {
    widths_[kTime] = std::max(widths_[kTime], widthOf("59m59s"));
    widths_[kAdded] = widthOf("Jan 01");
    widths_[kState] = widthOf("running (stopping)");
    widths_[kName] = std::max(widths_[kName], kWidestNameInAPipe);
    widths_[kDetail] = std::max(widths_[kDetail], kWidestNameInAPipe);
  } else {
    if (!ownersDiffer) widths_[kOwner] = 0;
    if (!anyDetail) widths_[kDetail] = 0;
  }
  if (terminalWidth_ == 0) {
    widths_[kName] = std::min(widths_[kName], kWidestNameInAPipe);
    return;
  }

  widths_[kOwner] = std::min(widths_[kOwner], kWidestOwner);
  const auto room = [this] {
    size_t used = kGap;
    for (size_t column = 0; column < kName; ++column) {
      used += widths_[column] > 0 ? widths_[column] + kGap : 0;
    }
    return terminalWidth_ - std::min(used, terminalWidth_);
  };
  for (const Column dispensable : {kAdded, kOwner}) {
    if (room() < std::min(kLeastForNameAndDetail, widths_[kName] + widths_[kDetail])) {
      widths_[dispensable] = 0;
    }
  }
  const size_t leftByDetail = room() - std::min(room(), widths_[kDetail]);
  widths_[kName] = std::min(widths_[kName], std::max(leftByDetail, room() * 2 / 5));
  widths_[kDetail] = std::min(widths_[kDetail], room() - widths_[kName]);
}

void TaskTable::printRow(const Row& row, bool heading) const {
  std::string line;
  size_t left = terminalWidth_ > 0 ? terminalWidth_ : std::string::npos;
  for (size_t column = 0; column < kColumns && left > 0; ++column) {
    if (widths_[column] == 0) continue;
    const std::string& text = row.cells[column];
    const size_t width = std::min(
        left, terminalWidth_ > 0 ? widths_[column] : std::max(widths_[column], widthOf(text)));
    const size_t gap = std::min(kGap, left - width);
    line += painted(padded(text, width), column == kState ? row.colour : Colour::None);
    line.append(gap, ' ');
    left -= width + gap;
  }
  printLine(painted(trimmed(line), heading ? Colour::Bold : Colour::None));
}

}  // namespace bg
