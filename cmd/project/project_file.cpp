#include "cmd/project/project_file.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "cmd/project/file_checks.hpp"
#include "cmd/project/procfile.hpp"
#include "cmd/project/toml_file.hpp"
#include "store/base/audience.hpp"
#include "store/base/file.hpp"
#include "store/base/spelling.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/model/home.hpp"

namespace bg {
namespace {

std::string textOfProjectFile(const std::string& path) {
  constexpr size_t kLargestFile = size_t{4} << 20;
  // Without waiting for the writer of a FIFO.
  const Fd file = openFile(path, O_RDONLY | O_NONBLOCK);
  struct stat facts {};
  if (fstat(file.get(), &facts) != 0 || !S_ISREG(facts.st_mode))
    throw Error(formatted("Cannot read {}: it is not a plain file", visible(path)));
  std::string text = readAll(file.get(), visible(path), kLargestFile + 1);
  if (text.size() > kLargestFile)
    throw Error(formatted("Cannot read {}: it is past the limit of 4 MiB", visible(path)));
  return text;
}

}  // namespace

FileError::FileError(const std::string& path, size_t line, std::string_view cause)
    : Error(formatted("{}, line {}: {}", visible(path), line, cause)) {}

std::string ProjectFile::folder() const {
  return parentOf(path);
}

size_t ProjectFile::indexOf(const std::string& name) const {
  const auto found = std::ranges::find(tasks, name, &FileTask::name);
  if (found != tasks.end()) return static_cast<size_t>(found - tasks.begin());
  std::vector<std::string> names(tasks.size());
  std::ranges::transform(tasks, names.begin(), &FileTask::name);
  throw Error(
      formatted("{} has no task '{}'{}", visible(path), visible(name), didYouMean(name, names)));
}

std::string ProjectFile::resolved(const std::string& written) const {
  if (written == "~" || written.starts_with("~/"))
    return environmentValue("HOME") + written.substr(1);
  return std::filesystem::path(folder()) / written;
}

std::string findProjectFile(const std::string& directory) {
  const Origin origin = Origin::of(directory);
  if (!origin.directory) throw Error("Cannot find the project: its directory no longer exists");
  for (const char* name : {"/bg.toml", "/Procfile"}) {
    if (access((origin.place() + name).c_str(), F_OK) == 0) return origin.place() + name;
  }
  throw Error(formatted("There is no bg.toml or Procfile in {}{}{}", visible(origin.place()),
                        origin.project ? "" : " or above it",
                        worded(". Write one, or name a file with --file", ". Use bg_run")));
}

ProjectFile readProjectFile(const std::string& path) {
  const std::string text = textOfProjectFile(path);
  // The folder's links are resolved, so that every way to it describes the same tasks. The file's
  // own is not: worktrees may share one file by a link.
  const std::filesystem::path given = absolutePath(path);
  const std::string folder = tryRealPath(given.parent_path()).value_or(given.parent_path());
  ProjectFile file{.path = folder / given.filename(), .origin = Origin::of(folder)};
  // A Python project may keep its virtual environment under this name.
  if (std::error_code ignored; std::filesystem::is_regular_file(file.resolved(".env"), ignored))
    file.envFile = file.resolved(".env");
  parseProjectFile(file, text);
  return file;
}

void parseProjectFile(ProjectFile& file, std::string_view text) {
  if (text.find('\0') != std::string_view::npos) {
    throw Error(formatted("Cannot read {}: it has NUL bytes, as UTF-16 has. Save it as UTF-8",
                          visible(file.path)));
  }
  const bool isToml = lowerCase(file.path).ends_with(".toml");
  file.tasks = isToml ? tasksOfToml(file, text) : tasksOfProcfile(file, text);
  if (file.tasks.empty()) {
    throw Error(
        formatted("{} has no task. Add one, as in: {}", visible(file.path),
                  isToml ? "[task.web] and below it run = \"npm start\"" : "web: npm start"));
  }
  checkAndOrder(file);
}

std::string portVariable(std::string_view taskName) {
  std::string variable(kPortVariablePrefix);
  for (const unsigned char letter : taskName)
    variable += std::isalnum(letter) != 0 ? static_cast<char>(std::toupper(letter)) : '_';
  return variable;
}

}  // namespace bg
