#pragma once

#include <string>
#include <vector>

#include "store/model/recipe.hpp"

namespace bg {

/// Adds a user's word to the options for srun, which are kept one to an element: a word that is no
/// option is attached to the option before it. Throws UsageError for whatever would make the job
/// anything but one copy of the command, under the task's name, with its output in the task's log.
void addSlurmArgument(std::vector<std::string>& options, const std::string& word);

/// Throws UsageError if the recipe's other options contradict its Slurm options.
void checkSlurmRecipe(const Recipe& recipe);

/// The options for the job of a task that is no batch.
std::vector<std::string> jobOptions(const Recipe& recipe);

/// A batch's options for its job, and for each of its steps. What an item needs is in both.
std::vector<std::string> allocationOptions(const Recipe& recipe);
std::vector<std::string> stepOptions(const Recipe& recipe);

}  // namespace bg
