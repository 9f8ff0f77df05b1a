#include "runtime/watch/ignored.hpp"

#include <fnmatch.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>

#include "runtime/process/child.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

std::string contentOf(const Fd& file) {
  lseek(file.get(), 0, SEEK_SET);
  return readAll(file.get(), "git's answer");
}

/// Takes and returns paths that each end in NUL.
std::string checkIgnore(const std::string& workingTree, const std::string& paths,
                        const char* indexOption) {
  const Fd input = memoryFile(paths);
  const Fd output = memoryFile("");
  const Fd errors = memoryFile("");
  ChildPlan plan{
      .argv = {"git", "-c", "core.fsmonitor=", "check-ignore", "-z", "--stdin", indexOption},
      .cwd = workingTree,
      .input = input.get(),
      .output = output.get(),
      .errors = errors.get()};
  // A launch from one of git's hooks has these, for what may be another repository.
  plan.environment.unset("GIT_DIR").unset("GIT_WORK_TREE").unset("GIT_INDEX_FILE");
  Child git(plan);
  git.release();
  int status = 0;
  waitpid(git.pid(), &status, 0);
  const Outcome outcome = git.startFailure().value_or(outcomeOfWaitStatus(status));
  if (outcome.exitCode.value_or(2) <= 1) return contentOf(output);
  throw Error(formatted("Cannot ask git what it ignores in {}: {}. {}", visible(workingTree),
                        outcome.error.value_or(""), visible(trimmed(contentOf(errors)))));
}

}  // namespace

bool isAlwaysIgnored(std::string_view name) {
  static constexpr std::array kPatterns{
      ".git", ".hg", ".svn", ".jj",    "node_modules", "__pycache__",      "*~",
      ".#*",  "#*#", "4913", ".*.sw?", ".*.kate-swp",  ".goutputstream-*", "*___jb_???___"};
  const std::string text(name);
  return std::ranges::any_of(
      kPatterns, [&](const char* pattern) { return fnmatch(pattern, text.c_str(), 0) == 0; });
}

bool isWorkingTree(const std::string& folder) {
  return access((folder + "/.git").c_str(), F_OK) == 0;
}

std::string workingTreeOf(std::string folder) {
  while (folder != "/" && !isWorkingTree(folder)) folder = parentOf(folder);
  return folder == "/" ? "" : folder;
}

std::set<std::string> ignoredByGit(const std::string& workingTree,
                                   const std::vector<std::string>& paths) {
  std::string list;
  // Each starts with "./", or a colon at the start of a name would mean something to git.
  for (const std::string& path : paths) list += '.' + path.substr(workingTree.size()) + '\0';
  // A tracked file is never ignored. But git searches its whole index for each path, so only those
  // that match a rule are looked up there.
  list = checkIgnore(workingTree, list, "--no-index");
  if (!list.empty()) list = checkIgnore(workingTree, list, "--index");
  std::set<std::string> ignored;
  for (const std::string_view path : split(list, '\0'))
    ignored.insert(workingTree + std::string(path.substr(1)));
  return ignored;
}

bool gitIsAtWork(const std::string& workingTree) {
  // An older lock was left by a crash, or is held for a commit message.
  constexpr time_t kLongestWork = 10;
  constexpr std::string_view kPointer = "gitdir: ";
  std::string folder = workingTree + "/.git";
  if (const auto text = tryReadFile(folder); text && text->starts_with(kPointer)) {
    folder = trimmed(std::string_view(*text).substr(kPointer.size()));
    if (!folder.starts_with('/')) folder = workingTree + '/' + folder;
  }
  struct stat lock {};
  return stat((folder + "/index.lock").c_str(), &lock) == 0 &&
         std::abs(std::time(nullptr) - lock.st_mtime) < kLongestWork;
}

}  // namespace bg
