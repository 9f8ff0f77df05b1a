#include "cmd/agents/setup/steps.hpp"

#include <unistd.h>

#include <filesystem>

#include "runtime/process/brief_run.hpp"
#include "runtime/process/environment.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {

std::string executablesFolder() {
  return parentOf(siblingExecutable("bg-setup"));
}

std::string shippedPath(std::string_view name) {
  return (std::filesystem::path(executablesFolder()) / BG_SHARE_FROM_BIN / name).lexically_normal();
}

std::string userFolder(const char* variable, std::string_view belowHome) {
  if (const std::string given = environmentValue(variable); !given.empty()) {
    return absolutePath(given);
  }
  const std::string home = environmentValue("HOME");
  if (!home.starts_with('/'))
    throw Error("Cannot find your settings: HOME is not set to an absolute path");
  return belowHome.empty() ? absolutePath(home) : formatted("{}/{}", absolutePath(home), belowHome);
}

std::optional<std::string> findProgram(std::string_view program) {
  return findOnPath(program, environmentValue("PATH"));
}

void runInstaller(std::vector<std::string> command, Changes& changes, ChildPlan plan) {
  constexpr Millis kPatience = 120s;
  const std::string line = shellQuoted(command);
  plan.argv = std::move(command);
  const BriefRun run(std::move(plan), kPatience);
  if (!run.succeeded()) {
    std::string message = formatted("Cannot run {}: {}", line, run.outcome().error.value_or(""));
    for (const std::string_view said : split(trimmed(run.output()), '\n')) {
      message += "\n  " + visible(said);
    }
    throw Error(message);
  }
  changes.push_back("Ran " + line);
}

Json readSettings(const std::string& path) {
  const Fd file = tryOpen(path, O_RDONLY);
  if (!file && errno != ENOENT) throw SystemError("read", path);
  const std::string text = file ? readAll(file.get(), path) : "";
  if (trimmed(text).empty()) return Json::object();
  try {
    Json settings = Json::parse(text, nullptr, true, true);
    if (settings.is_object()) return settings;
  } catch (const Json::exception& error) {
    throw Error(formatted("Cannot read {}: {}", path, jsonErrorText(error)));
  }
  throw Error(formatted("Cannot read {}: it is not a JSON object", path));
}

void replaceFile(const std::string& path, std::string_view content) {
  makeFolder(parentOf(path));
  const std::string draft = formatted("{}.{}~", path, getpid());
  try {
    const Fd file = openFile(draft, O_WRONLY | O_CREAT | O_TRUNC);
    writeAll(file.get(), content, path);
    if (fsync(file.get()) != 0 || rename(draft.c_str(), path.c_str()) != 0) {
      throw SystemError("write", path);
    }
  } catch (const Error&) {
    unlink(draft.c_str());
    throw;
  }
}

void removePath(const std::string& path, Changes& changes) {
  std::error_code error;
  const auto count = std::filesystem::remove_all(path, error);
  if (error) throw SystemError("delete", path, error.value());
  if (count > 0) changes.push_back("Deleted " + path);
}

}  // namespace bg
