#include "runtime/process/task_variables.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "runtime/process/env_syntax.hpp"
#include "store/base/error.hpp"
#include "store/base/file.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

constexpr size_t kLargestEnvFile = size_t{1} << 20;
/// A few lines that each double a value would otherwise take all memory.
constexpr size_t kMostFilledIn = size_t{2} << 20;
constexpr size_t kLongestVariable = size_t{128} * 1024;  // The kernel's limit, with = and NUL.

struct EnvFile {
  std::string path;
  std::vector<EnvStatement> statements;
};

std::string bytesOfEnvFile(const std::string& path) {
  const auto refusal = [&](std::string_view cause) {
    return Error(formatted("Cannot read the env file {}: {}", visible(path), cause));
  };
  if (path == "/dev/null") return "";
  struct stat facts {};
  if (stat(path.c_str(), &facts) != 0) throw SystemError("read the env file", visible(path));
  // A descriptor's path would be another file to the supervisor.
  if (!S_ISREG(facts.st_mode) || path == "/dev/stdin" || path.starts_with("/dev/fd/") ||
      path.starts_with("/proc/self/")) {
    throw refusal(S_ISDIR(facts.st_mode)
                      ? "it is a folder"
                      : "it must be a regular file, since each attempt reads it again");
  }
  const Fd file = tryOpen(path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
  if (!file) throw SystemError("read the env file", visible(path));
  std::string bytes = readAll(file.get(), visible(path), kLargestEnvFile + 1);
  if (bytes.size() > kLargestEnvFile) throw refusal("it is past the limit of 1 MiB");
  return bytes;
}

std::vector<EnvFile> loadEnvFiles(const std::vector<std::string>& paths) {
  std::vector<EnvFile> files;
  files.reserve(paths.size());
  for (const std::string& path : paths)
    files.push_back({path, parseEnvFile(bytesOfEnvFile(path), path)});
  return files;
}

std::string digestOfEnvFiles(const std::vector<EnvFile>& files) {
  std::string said;
  for (const EnvFile& file : files) {
    for (const EnvStatement& statement : file.statements)
      said.append(statement.name).append(statement.value ? '=' + *statement.value : "") += '\0';
  }
  return formatted("{:016x}", std::hash<std::string>()(said));
}

std::optional<std::string> valueOrInherited(const Variables& variables, const std::string& name) {
  if (const auto found = variables.find(name); found != variables.end()) return found->second;
  const char* inherited = std::getenv(name.c_str());
  return inherited == nullptr ? std::nullopt : std::optional<std::string>(inherited);
}

/// A reference to one of the `overriding` gives that, since it is the value that the task will see.
Variables valuesOfEnvFiles(const std::vector<EnvFile>& files, const Variables& overriding) {
  Variables known = overriding;  // To python-dotenv, a name alone is empty here, and sets nothing.
  Variables values;
  size_t filledIn = 0;
  for (const EnvFile& file : files) {
    for (const EnvStatement& statement : file.statements) {
      const auto refuseIf = [&](bool pastLimit, std::string_view cause) {
        if (!pastLimit) return;
        throw Error(formatted("Cannot read the env file {}, line {}: {}", visible(file.path),
                              statement.line, cause));
      };
      if (overriding.contains(statement.name)) continue;
      const std::string value = fillInVariables(
          statement.value.value_or(""), Dollars::AsInDotenv, [&](const VariableReference& wanted) {
            std::string found = valueOrInherited(known, wanted.name)
                                    .value_or(std::string(wanted.fallback.value_or("")));
            filledIn += found.size();
            refuseIf(filledIn > kMostFilledIn, "what is filled in is past the limit of 2 MiB");
            return found;
          });
      refuseIf(statement.name.size() + value.size() + 2 > kLongestVariable,
               "the variable is past the limit of 128 KiB");
      known[statement.name] = value;
      values[statement.name] = value;
      if (!statement.value) values.erase(statement.name);
    }
  }
  return values;
}

std::pair<std::string, std::string> nameAndValueOf(const std::string& entry) {
  const size_t equals = entry.find('=');
  return {entry.substr(0, equals), entry.substr(equals + 1)};
}

std::string expandedValue(const std::string& name, const std::string& text,
                          const Variables& known) {
  size_t filledIn = 0;
  return fillInVariables(text, Dollars::AsInProject, [&](const VariableReference& wanted) {
    const std::optional<std::string> found = valueOrInherited(known, wanted.name);
    if (wanted.fallback && (!found || found->empty())) return std::string(*wanted.fallback);
    // More likely a password's dollar than a name.
    if (!found && !wanted.hasBraces) return '$' + wanted.name;
    if (!found) {
      throw Error(formatted(
          "Cannot set {0}: {1} is not set. Set it, or give it a default, as in ${{{1}:-VALUE}}",
          visible(name), visible(wanted.name)));
    }
    filledIn += found->size();
    if (filledIn > kLongestVariable)
      throw Error(formatted("Cannot set {}: it is past the limit of 128 KiB", visible(name)));
    return *found;
  });
}

void checkSameCluster(const Recipe& recipe, const Variables& values) {
  const auto chosen = values.find("SLURM_CONF");
  if (recipe.slurm && chosen != values.end() && chosen->second != environmentValue("SLURM_CONF")) {
    throw UsageError(
        "--env-file cannot choose the cluster for --slurm, since bg must find the job again. "
        "Export SLURM_CONF instead");
  }
}

}  // namespace

Variables readEnvFiles(const std::vector<std::string>& paths) {
  return valuesOfEnvFiles(loadEnvFiles(paths), {});
}

void checkEnvFiles(const Recipe& recipe, bool mayBeMade) {
  std::vector<std::string> paths = recipe.envFiles;
  std::erase_if(paths, [&](const std::string& path) {
    return mayBeMade && access(path.c_str(), F_OK) != 0 && errno == ENOENT;
  });
  checkSameCluster(recipe, readEnvFiles(paths));
}

Variables fixedVariables(const Recipe& recipe, std::optional<int> port) {
  Variables fixed;
  for (const std::string& entry : recipe.env) {
    const auto [name, value] = nameAndValueOf(entry);
    fixed[name] = value;
    if (recipe.expandsEnv && value.find('$') != std::string::npos) fixed.erase(name);
  }
  if (port) fixed["PORT"] = std::to_string(*port);
  return fixed;
}

AttemptVariables attemptVariables(const Recipe& recipe, std::optional<int> port) {
  const std::vector<EnvFile> files = loadEnvFiles(recipe.envFiles);
  Variables values = fixedVariables(recipe, port);
  values.merge(valuesOfEnvFiles(files, values));
  checkSameCluster(recipe, values);
  for (const std::string& entry : recipe.env) {
    const auto [name, text] = nameAndValueOf(entry);
    if (port && name == "PORT") continue;
    std::string value = recipe.expandsEnv ? expandedValue(name, text, values) : text;
    values[name] = std::move(value);
  }
  return {std::move(values), digestOfEnvFiles(files)};
}

void keepEnvDigest(const Home& home, const std::string& taskId, const std::string& digest) {
  // All have one length, so the file is not emptied first, and a reader always finds one.
  const std::string path = home.envDigest(taskId);
  writeAll(openFile(path, O_WRONLY | O_CREAT).get(), digest, path);
}

bool envFilesHaveChanged(const Home& home, const std::string& taskId, const Recipe& recipe) {
  const std::string kept = tryReadFile(home.envDigest(taskId)).value_or("");
  return !kept.empty() && kept != digestOfEnvFiles(loadEnvFiles(recipe.envFiles));
}

}  // namespace bg
