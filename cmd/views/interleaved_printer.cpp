#include "cmd/views/interleaved_printer.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "cmd/cli/console.hpp"
#include "cmd/views/task_text.hpp"
#include "store/base/format.hpp"
#include "store/base/text.hpp"

namespace bg {

namespace {

/// Red is left to errors. After these colours come the same in bold, and then they repeat.
std::string inColourNumber(const std::string& text, size_t number) {
  constexpr std::array kCodes{36, 33, 32, 35, 34, 96, 93, 92, 95, 94};
  const bool bold = number / kCodes.size() % 2 == 1;
  return formatted("\033[{}{}m{}{}", bold ? "1;" : "", kCodes.at(number % kCodes.size()), text,
                   kColourOff);
}

}  // namespace

InterleavedPrinter::InterleavedPrinter(Home home, const std::vector<Task>& tasks,
                                       const std::vector<std::string>& operands)
    : OutputPrinter(std::move(home)),
      terminal_(isatty(STDOUT_FILENO) != 0),
      marksAttempts_(terminal_) {
  constexpr size_t kLongestName = 24;
  const auto shortName = [](const Task& task) {
    return visible(abbreviated(task.name, kLongestName));
  };
  std::map<std::string, int> bearers;
  for (const Task& task : tasks) ++bearers[shortName(task)];
  size_t widest = 0;
  for (const Task& task : tasks) {
    const bool askedByName = task.name != "last" && !task.id.starts_with(task.name) &&
                             std::ranges::count(operands, task.name) > 0;
    const std::string name = shortName(task);
    const bool named = (askedByName || terminal_) && bearers[name] == 1;
    const std::string& label = lines_[task.id].prefix = '[' + (named ? name : task.id) + ']';
    widest = std::max(widest, widthOf(label));
    marksAttempts_ = marksAttempts_ || askedByName || task.restart;
  }
  const bool coloured = wantsColour(STDOUT_FILENO);
  size_t number = 0;
  for (const Task& task : tasks) {
    std::string& prefix = lines_.at(task.id).prefix;
    const size_t spaces = 1 + (terminal_ ? widest - widthOf(prefix) : 0);
    if (coloured) prefix = inColourNumber(prefix, number++);
    prefix.append(spaces, ' ');
  }
}

void InterleavedPrinter::write(const std::string& id, std::string_view bytes) {
  // A longer line is broken, so that a task that prints no newline cannot fill our memory.
  constexpr size_t kLongestLine = size_t{1024} * 1024;
  Line& line = lines_.at(id);
  for (size_t end = 0; (end = bytes.find('\n')) != std::string_view::npos;) {
    line.text += bytes.substr(0, end);
    finish(line);
    bytes.remove_prefix(end + 1);
  }
  line.text += bytes;
  line.redrawn = line.redrawn || bytes.find('\r') != std::string_view::npos;
  if (line.text.size() > kLongestLine) finish(line);
  flushOutput();
}

void InterleavedPrinter::attemptBegan(const std::string& id, int64_t number) {
  ended(id);
  write(id, painted(formatted("--- attempt {} ---", number), Colour::Yellow) + '\n');
}

void InterleavedPrinter::caughtUp(const std::string& id) {
  if (Line& line = lines_.at(id); line.redrawn && line.printed < line.text.size()) printSoFar(line);
  // One that was erased to make way comes back.
  for (auto& [other, line] : lines_) {
    if (!terminal_ || open_ != nullptr) break;
    if (line.redrawn) printSoFar(line);
  }
  flushOutput();
}

void InterleavedPrinter::ended(const std::string& id) {
  if (Line& line = lines_.at(id); !line.text.empty()) finish(line);
  flushOutput();
}

void InterleavedPrinter::endStyle(const Line& line) {
  if (line.styled) print(kColourOff);
}

void InterleavedPrinter::printSoFar(Line& line) {
  line.styled =
      line.styled || (terminal_ && line.text.find('\033', line.printed) != std::string::npos);
  if (open_ != &line) {
    if (open_ != nullptr) endStyle(*open_);
    if (open_ != nullptr) print(terminal_ ? "\r\033[K" : "\n");
    print(line.prefix);
    line.printed = 0;
    open_ = &line;
  }
  std::string_view rest = std::string_view(line.text).substr(line.printed);
  for (size_t end = 0; terminal_ && (end = rest.find('\r')) != std::string_view::npos;) {
    print(rest.substr(0, end + 1));
    endStyle(line);
    print(line.prefix);
    rest.remove_prefix(end + 1);
  }
  print(rest);
  if (line.redrawn) {
    // Only the last drawing is needed to start the line again.
    const size_t start = line.text.rfind('\r', line.text.find_last_not_of('\r'));
    if (start != std::string::npos && start + 1 < line.text.size()) line.text.erase(0, start + 1);
  }
  line.printed = line.text.size();
}

void InterleavedPrinter::finish(Line& line) {
  printSoFar(line);
  endStyle(line);
  print("\n");
  open_ = nullptr;
  line.text.clear();
  line.printed = 0;
  line.redrawn = false;
  line.styled = false;
}

}  // namespace bg
