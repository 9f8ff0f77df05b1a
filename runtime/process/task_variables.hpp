#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/process/environment.hpp"
#include "store/model/home.hpp"
#include "store/model/recipe.hpp"

// The variables that a task gets from its env files, its --env and its port. What a file holds may
// be secret: it is never stored, and no error quotes it.

namespace bg {

/// What the files set, a later one over an earlier. A ${NAME} that they do not set is this
/// process's. Throws Error with the file and the line.
Variables readEnvFiles(const std::vector<std::string>& paths);

/// Throws as readEnvFiles, but passes over a missing file if it `mayBeMade` by an earlier task.
void checkEnvFiles(const Recipe& recipe, bool mayBeMade);

/// Whether its variables have to be worked out for each attempt, which can fail.
inline bool variesByAttempt(const Recipe& recipe) {
  return recipe.expandsEnv || !recipe.envFiles.empty();
}

/// Those that depend on no file and no other variable.
Variables fixedVariables(const Recipe& recipe, std::optional<int> port);

struct AttemptVariables {
  Variables values;
  std::string digest;  ///< Of what the files say, apart from comments and layout.
};

/// All of them as of now, to go on top of this process's environment. Throws Error.
AttemptVariables attemptVariables(const Recipe& recipe, std::optional<int> port);

/// Notes what a task's new attempt has got, until the task ends. Throws SystemError.
void keepEnvDigest(const Home& home, const std::string& taskId, const std::string& digest);

/// Whether the recipe's files now say something else than the running task's current attempt got.
/// False if it has not started. Throws as readEnvFiles.
bool envFilesHaveChanged(const Home& home, const std::string& taskId, const Recipe& recipe);

}  // namespace bg
