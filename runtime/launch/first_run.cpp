#include "runtime/launch/first_run.hpp"

#include <cstdlib>

#include "store/base/error.hpp"
#include "store/base/text.hpp"
#include "store/model/schedule.hpp"
#include "store/model/task_options.hpp"
#include "store/tables/schedules.hpp"

namespace bg {

void completeSchedule(Recipe& recipe) {
  if (!recipe.every) return;
  recipe.durable = true;
  const char* zone = std::getenv("TZ");
  if (zone != nullptr && !recipe.timeZone && !Schedule(recipe).isInterval())
    recipe.timeZone = *zone == '\0' ? "UTC" : zone;
}

void planFirstRun(Recipe& recipe) {
  if (!recipe.every) return;
  completeSchedule(recipe);
  const int64_t start = recipe.at.value_or(unixMillis() + recipe.delay.count());
  recipe.at = Schedule(recipe).first(start);
  recipe.delay = 0ms;
}

void refuseSecondSchedule(Database& database, const Task& task) {
  if (const auto other = task.every ? otherRunningRun(database, task) : std::nullopt) {
    throw Error(formatted(
        "There is a schedule named {} here already, as {}. Use {} if it is yours, or another name",
        visible(task.name), *other, findTaskOption("replace")->label()));
  }
}

}  // namespace bg
