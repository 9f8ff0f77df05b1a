#include "runtime/process/cgroup.hpp"

#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "store/base/clock.hpp"
#include "store/base/file.hpp"
#include "store/base/format.hpp"
#include "store/base/strings.hpp"

namespace bg {
namespace {

constexpr std::string_view kDelegatedMark = "-limited";
constexpr std::string_view kSupervisorGroup = "/supervisor";

/// Where the kernel does not count swap, a task could pass its limit there.
bool swapEscapes(const std::string& group) {
  struct sysinfo machine {};
  return access((group + "/memory.swap.max").c_str(), F_OK) != 0 && sysinfo(&machine) == 0 &&
         machine.totalswap > 0;
}

}  // namespace

std::string scopeName(std::string_view id, bool delegated) {
  // The scope of an earlier supervisor of the task may not have been collected yet.
  return formatted("bg-{}-{}{}", id, unixMillis(), delegated ? kDelegatedMark : "");
}

std::string ownCgroup() {
  constexpr std::string_view kUnified = "0::";
  const std::string groups = tryReadFile("/proc/self/cgroup").value_or("");
  for (const std::string_view line : split(groups, '\n')) {
    if (line.starts_with(kUnified))
      return formatted("/sys/fs/cgroup{}", line.substr(kUnified.size()));
  }
  return "";
}

std::optional<std::string> ownScope(std::string_view id) {
  std::string group = ownCgroup();
  if (group.ends_with(kSupervisorGroup)) group = parentOf(group);
  const std::string name = group.substr(group.rfind('/') + 1);
  if (!name.starts_with(formatted("bg-{}-", id)) || !name.ends_with(".scope")) return std::nullopt;
  return group;
}

void prepareScopeForLimits(std::string_view id) {
  const std::optional<std::string> scope = ownScope(id);
  if (!scope || !scope->ends_with(formatted("{}.scope", kDelegatedMark))) return;
  if (access((*scope + "/memory.max").c_str(), F_OK) != 0 || swapEscapes(*scope)) return;
  // A cgroup that hands a controller down can hold no process itself.
  const std::string ours = *scope + std::string(kSupervisorGroup);
  if (mkdir(ours.c_str(), 0755) == 0 && trySetCgroupValue(ours + "/cgroup.procs", "0"))
    trySetCgroupValue(*scope + "/cgroup.subtree_control", "+memory");
}

std::optional<std::string> scopeForLimits(std::string_view id) {
  std::optional<std::string> scope = ownScope(id);
  if (scope && access(formatted("{}{}/memory.max", *scope, kSupervisorGroup).c_str(), F_OK) == 0)
    return scope;
  return std::nullopt;
}

bool trySetCgroupValue(const std::string& file, std::string_view value) {
  const Fd setting = tryOpen(file, O_WRONLY);
  return setting && writeFully(setting.get(), value) == value.size();
}

std::optional<int64_t> numberAfterKey(std::string_view text, std::string_view key) {
  for (const std::string_view line : split(text, '\n')) {
    const size_t end = line.find(' ');
    if (end == std::string_view::npos || line.substr(0, end) != key) continue;
    const std::string_view rest = trimmed(line.substr(end));
    return toInteger(rest.substr(0, rest.find(' ')));
  }
  return std::nullopt;
}

}  // namespace bg
