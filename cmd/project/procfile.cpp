#include "cmd/project/procfile.hpp"

#include <algorithm>

#include "cmd/project/file_keys.hpp"
#include "runtime/process/task_variables.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/model/task_options.hpp"

namespace bg {
namespace {

constexpr int64_t kHighestPort = 65535;
constexpr std::string_view kReleaseStep = "release";

/// The first process's port is PORT of .env, and each further one's is 100 more, as under foreman.
int64_t firstPortOf(const ProjectFile& file) {
  constexpr int64_t kUsualFirstPort = 5000;
  if (!file.envFile) return kUsualFirstPort;
  const int64_t port = toInteger(readEnvFiles({*file.envFile})["PORT"]).value_or(0);
  return port > 0 && port <= kHighestPort ? port : kUsualFirstPort;
}

FileTask taskOfLine(const ProjectFile& file, std::string_view line, size_t number) {
  const size_t colon = line.find(':');
  const std::string_view name = trimmed(line.substr(0, colon));
  const auto isOfName = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '-' || letter == '.';
  };
  if (colon == std::string_view::npos || !std::ranges::all_of(name, isOfName))
    throw FileError(file.path, number, "This is not NAME: COMMAND, as in web: npm start");
  const std::string command(trimmed(line.substr(colon + 1)));
  if (command.empty()) throw FileError(file.path, number, formatted("{} has no command", name));
  FileTask task{.name = std::string(name),
                .line = number,
                .isService = name != kReleaseStep,
                .mayNotListen = true};
  giveOption(file, task, *findTaskOption("command"), command);
  const bool namesPort =
      command.find("$PORT") != std::string::npos || command.find("${PORT") != std::string::npos;
  task.recipe.mayIgnorePort = !task.isService || (name != "web" && !namesPort);
  return task;
}

}  // namespace

std::vector<FileTask> tasksOfProcfile(const ProjectFile& file, std::string_view text) {
  constexpr int64_t kPortsApart = 100;
  text = withoutByteOrderMark(text);
  std::vector<FileTask> tasks;
  size_t number = 0;
  for (const std::string_view line :
       split(text, text.find('\n') == std::string_view::npos ? '\r' : '\n')) {
    ++number;
    if (!trimmed(line).empty() && !trimmed(line).starts_with('#'))
      tasks.push_back(taskOfLine(file, line, number));
  }
  const bool hasRelease = std::ranges::count(tasks, kReleaseStep, &FileTask::name) > 0;
  int64_t port = firstPortOf(file);
  for (FileTask& task : tasks) {
    giveOption(file, task, *findTaskOption("port"),
               task.isService && port <= kHighestPort ? std::to_string(port) : "auto");
    if (!task.isService) continue;
    port += kPortsApart;
    if (hasRelease) task.needs.push_back({std::string(kReleaseStep), Until::Completed, task.line});
  }
  return tasks;
}

}  // namespace bg
