#include "cmd/agents/mcp/task_reports.hpp"

#include <sys/stat.h>

#include "cmd/views/task_text.hpp"
#include "runtime/delivery/quoted_output.hpp"
#include "store/base/format.hpp"
#include "store/base/quantities.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg::mcp {
namespace {

bool hasPrinted(const Task& task) {
  return task.output.written + task.output.unsaved > 0;
}

std::string endOfOutput(Database& database, const Task& task, size_t room) {
  constexpr size_t kBytesToALine = 80;
  constexpr size_t kMostLines = 50;
  if (room < kLeastRoomForOutput) return "";
  const std::string quote =
      quotedOutput(database, task, std::min(kMostLines, room / kBytesToALine), room);
  return quote.empty() ? "" : '\n' + quote;
}

std::string hintLine(Database& database, const Task& task, bool awaitsLine) {
  const std::string hint = bufferingHint(database, task, awaitsLine);
  return hint.empty() ? "" : formatted("\n{}.", hint);
}

std::string lastOutputText(const Home& home, const Task& task) {
  if (!hasPrinted(task)) return ", and has printed nothing";
  struct stat facts {};
  if (stat(home.output(task.id).c_str(), &facts) != 0) return "";
  const int64_t written = (facts.st_mtim.tv_sec * 1000) + (facts.st_mtim.tv_nsec / 1'000'000);
  // The file's clock is coarse, and may put the output before the start.
  const int64_t silence =
      std::clamp<int64_t>(unixMillis() - written, 0, task.runTime().value_or(0));
  return formatted(", and last printed {} ago", durationText(Millis(silence)));
}

}  // namespace

std::string statusLine(Database& database, const Task& task) {
  if (!task.running()) return outcomeLine(task);
  const std::string detail = detailText(database, task);
  return formatted("{} \"{}\" is {}{}{}", task.id, visible(task.name), stateText(task),
                   task.port ? formatted(" with port {}", *task.port) : "",
                   detail.empty() ? "" : ": " + detail);
}

std::string outcomeWithOutput(Database& database, const Task& task, size_t room) {
  return outcomeLine(task) + (hasPrinted(task)
                                  ? endOfOutput(database, task, room)
                                  : "\nIt printed nothing." + hintLine(database, task, false));
}

std::string signsOfLife(Database& database, const Task& task, bool awaitsLine, size_t room) {
  constexpr size_t kMostRoom = 1024;
  if (!task.runTime()) return "";
  return formatted("\nIt has run for {}{}.{}{}", runTimeText(task),
                   lastOutputText(database.home(), task), hintLine(database, task, awaitsLine),
                   endOfOutput(database, task, std::min(room, kMostRoom)));
}

}  // namespace bg::mcp
