#include "cmd/top/view.hpp"

#include <algorithm>
#include <array>

#include "cmd/views/item_layout.hpp"
#include "cmd/views/item_list.hpp"
#include "cmd/views/task_details.hpp"
#include "cmd/views/task_text.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

constexpr std::string_view kHelp = R"(Keys

  Up Down, k j, f       Select a task; f selects the next that has failed
  PgUp PgDn, b Space    Scroll its output
  Home End, g G         Go to the start of its output, or follow the end
  Enter, i              Show every fact about it; Enter opens a batch
  a                     Attach, if it is interactive; Ctrl-] comes back
  x                     Kill it, after a question
  r                     Run it again, once it has ended
  H                     Hold a waiting task, or release it
  K J, F                Move it up or down in its queue, or to the front
  /                     Filter by name, ID, status, owner or queue; Esc clears
  A, else a             Switch between current tasks and the newest 1,000
  ?                     Show or hide this help
  q                     Quit; the tasks go on

In a batch
  Up Down, [ ], < >     Select an item: by one, by a page, the first or last
  s                     Show the failed items, the running ones, or all
  o, O                  Sort by the next column; reverse the order
  Esc                   Go back to the tasks

For a running task, CPU is its share of one core and MEM is what is resident.
For one that has ended, they are its CPU time and its peak.)";

enum Column { kId, kState, kTime, kCpu, kMemory, kPort, kName, kDetail, kColumns };
using Cells = std::array<std::string, kColumns>;

/// Each with its gap. A narrow screen gives up the figures before the name.
std::array<size_t, kColumns> widthsFor(size_t screen, size_t longestName, bool anyPort) {
  std::array<size_t, kColumns> widths{10, 10, 7, 7, 6};
  if (anyPort) widths[kPort] = 6;
  if (screen < 70) widths[kCpu] = widths[kMemory] = 0;
  if (screen < 45) widths[kTime] = 0;
  size_t room = screen;
  for (const size_t width : widths) room -= std::min(room, width);
  widths[kName] = std::min(longestName + 2, room < 30 ? room : room * 2 / 5);
  widths[kDetail] = room - widths[kName];
  return widths;
}

size_t halfOf(size_t body) {
  return std::max<size_t>(body / 2, 2);
}

std::string_view shortState(const Task& task) {
  if (task.held && task.phase == Phase::Waiting) return "held";
  return task.phase && task.phase != Phase::Active ? nameOf(*task.phase) : nameOf(task.status());
}

}  // namespace

void View::line(size_t row, std::string_view text, Colour colour, bool inverse) {
  screen_.put(row, 0, screen_.columns(), text, colour, inverse);
}

void View::draw() {
  screen_.clear();
  drawTitle();
  const size_t body = std::max<size_t>(screen_.rows(), 3) - 2;
  const Task* task = board_.selected();
  if (board_.pane() == Board::Pane::Help) {
    drawText(kHelp, 1, body);
  } else if (task == nullptr) {
    line(2, board_.filter().empty() ? formatted("No tasks {}yet. Start one with: bg-run COMMAND",
                                                board_.scope().place ? "here " : "")
                                    : "No task matches.");
  } else if (board_.pane() == Board::Pane::Details) {
    drawText(taskDetails(board_.database(), *task), 1, body);
  } else {
    std::optional<ItemBrowser>& items = board_.items();
    const size_t used = items ? drawItems(*items, halfOf(body)) : drawList(heightOfList(body));
    if (body > used) drawOutput(1 + used, body - used);
  }
  drawFooter();
  screen_.show();
}

void View::drawTitle() {
  std::vector<std::string> counts;
  const std::vector<Task>& tasks = board_.tasks();
  const auto add = [&](int64_t count, std::string_view state) {
    if (count > 0) counts.push_back(formatted("{} {}", count, state));
  };
  for (const std::string_view state : {"running", "draining", "stopping", "waiting", "held"}) {
    add(std::ranges::count(tasks, state, shortState), state);
  }
  add(board_.finished().completed, "completed");
  add(board_.finished().failed, "failed");
  add(board_.finished().killed, "killed");
  std::string title = "bg-top  " + joined(counts, ", ");
  if (board_.showsHistory()) title += "  (history)";
  if (!board_.filter().empty()) title += "  filter: " + visible(board_.filter());
  if (const auto& place = board_.scope().place) title += "  in " + visible(*place);
  line(0, title, Colour::Bold);
}

/// Half of the body, and the rows that the output would leave empty.
size_t View::heightOfList(size_t body) {
  const size_t half = halfOf(body);
  if (board_.tasks().size() < half || body < half + 2) return half;
  board_.resizeOutput(screen_.columns(), body - half - 1);
  try {
    return body - 1 - std::max<size_t>(board_.output().rows(board_.selectedOutput()).size(), 1);
  } catch (const Error&) {
    return body - 2;  // drawOutput() shows it, in one row.
  }
}

void View::scrollToSelection(size_t listed) {
  const size_t selection = board_.selection();
  firstListed_ = std::clamp(std::min(firstListed_, board_.tasks().size() - listed),
                            selection + 1 - std::min(selection + 1, listed), selection);
}

/// Counts the tasks that have no row, and names the failures among them.
void View::drawUnlisted(size_t row, size_t listed) {
  const std::vector<Task>& tasks = board_.tasks();
  std::vector<const Task*> failed;
  for (size_t index = 0; index < tasks.size(); ++index) {
    const bool shown = index >= firstListed_ && index < firstListed_ + listed;
    if (!shown && tasks[index].status() == Status::Failed) failed.push_back(&tasks[index]);
  }
  // First those that have not been run again, and causes before what was skipped for them.
  std::ranges::stable_sort(failed, {}, [](const Task* task) {
    return std::pair(task->rerunAs.has_value(), !task->startTime);
  });
  std::string text = formatted("{} more", tasks.size() - listed);
  if (!failed.empty()) text += formatted(", {} failed (press f):", failed.size());
  for (const Task* task : failed) {
    text += formatted("{} {} ({})", task == failed.front() ? "" : ",",
                      clipped(visible(task->name), 24), detailText(board_.database(), *task));
  }
  line(row, text, failed.empty() ? Colour::Faint : Colour::Red);
}

size_t View::drawList(size_t height) {
  const std::vector<Task>& tasks = board_.tasks();
  const bool countsRest = tasks.size() >= height && height > 2;
  const size_t listed = std::min(tasks.size(), height - (countsRest ? 2 : 1));
  const size_t selection = board_.selection();
  scrollToSelection(listed);
  std::vector<Cells> rows{{"ID", "STATUS", "TIME", "CPU", "MEM", "PORT", "NAME", "DETAIL"}};
  size_t longestName = widthOf("NAME");
  for (size_t index = firstListed_; index < firstListed_ + listed; ++index) {
    const Task& task = tasks[index];
    const UsageText usage = meter_.read(task);
    rows.push_back({task.id, std::string(shortState(task)), runTimeText(task), usage.cpu,
                    usage.memory, portText(task), visible(task.name),
                    detailText(board_.database(), task)});
    longestName = std::max(longestName, widthOf(rows.back()[kName]));
  }

  const bool anyPort =
      std::ranges::any_of(tasks, [](const Task& task) { return task.port.has_value(); });
  const std::array<size_t, kColumns> widths = widthsFor(screen_.columns(), longestName, anyPort);
  for (size_t row = 0; row < rows.size(); ++row) {
    const size_t index = firstListed_ + row - 1;
    const bool selected = row > 0 && index == selection;
    for (size_t column = 0, left = 0; column < kColumns; left += widths[column++]) {
      if (widths[column] == 0) continue;
      Colour colour = row == 0 ? Colour::Faint : Colour::None;
      if (row > 0 && column == kState) colour = colourOf(tasks[index]);
      screen_.put(1 + row, left, widths[column], clipped(rows[row][column], widths[column] - 1),
                  colour, selected);
    }
  }
  if (!countsRest) return rows.size();
  drawUnlisted(1 + rows.size(), listed);
  return rows.size() + 1;
}

size_t View::drawItems(ItemBrowser& browser, size_t height) {
  const Task& batch = *board_.selected();
  browser.reload(std::max<size_t>(height, 3) - 2);
  const std::optional<std::string>& sort = browser.sort();
  const ItemLayout layout(browser.table(), browser.items(), screen_.columns(), sort);
  line(1,
       formatted("{} {}  {}  {}{}", batch.id, shortState(batch), batchProgressText(batch),
                 sort ? formatted("sorted by {}  ", visible(*sort)) : "", visible(batch.name)),
       colourOf(batch));
  const std::optional<std::string>& status = browser.status();
  line(2, layout.heading() + (status ? formatted(" (only {})", *status) : ""), Colour::Faint);
  size_t row = 3;
  for (const Item& item : browser.items()) {
    line(row++, layout.line(item), item.status == Status::Failed ? Colour::Red : Colour::None,
         item.number == browser.selectedNumber());
  }
  if (browser.items().empty()) line(row++, "No item matches.");
  return row - 1;
}

void View::drawOutput(size_t top, size_t height) {
  const Task& task = *board_.selected();
  board_.resizeOutput(screen_.columns(), height - 1);
  const std::optional<ItemBrowser>& items = board_.items();
  if (items && items->items().empty()) return;
  std::string rule = formatted(
      "── {}{}{}: {} ", task.id, items ? formatted(" item {}", items->selectedNumber()) : "",
      board_.output().following() ? "" : " (scrolled; End follows)", visible(task.command));
  for (size_t width = widthOf(rule); width < screen_.columns(); ++width) rule += "─";
  line(top, rule, Colour::Cyan);
  try {
    size_t row = top;
    for (const std::string& text : board_.output().rows(board_.selectedOutput())) {
      line(++row, text);
    }
  } catch (const Error& error) {
    line(top + 1, visible(error.what()), Colour::Red);
  }
}

void View::drawText(std::string_view text, size_t top, size_t height) {
  size_t row = top;
  for (const std::string_view source : split(text, '\n')) {
    for (const std::string& piece : wrappedRows(plainLine(source), screen_.columns())) {
      if (row < top + height) line(row++, piece);
    }
  }
}

void View::drawFooter() {
  const size_t row = screen_.rows() - 1;
  const Task* task = board_.selected();
  if (board_.mode() == Board::Mode::Filtering) {
    line(row, "Filter: " + visible(board_.filter()) + "_", Colour::Bold);
  } else if (!board_.notice().empty()) {
    line(row, board_.notice(), Colour::Bold);
  } else if (board_.items()) {
    line(row, "q quit  ? help  ↑↓ select  [ ] page  s failed, running  o O sort  Esc back",
         Colour::Faint);
  } else if (task != nullptr && task->running() && task->attempt == 0) {
    line(row, "q quit  ? help  ↑↓ select  H hold, release  K J move  F first  x kill",
         Colour::Faint);
  } else {
    line(row, "q quit  ? help  ↑↓ select  PgUp PgDn scroll  / filter  x kill  r rerun",
         Colour::Faint);
  }
}

}  // namespace bg
