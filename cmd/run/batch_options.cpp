#include "cmd/run/batch_options.hpp"

#include "cmd/run/run_options.hpp"
#include "runtime/control/item_sources.hpp"
#include "runtime/tasks/lookup.hpp"
#include "store/base/error.hpp"

namespace bg {
namespace {

void checkBatchSlots(const Recipe& recipe) {
  if (recipe.slots.empty()) return;
  const int64_t needed = recipe.jobs.value_or(1) * recipe.weight;
  if (needed > std::ssize(recipe.slots)) {
    throw UsageError(formatted("The items need {} slots at a time, and --slots names {}", needed,
                               recipe.slots.size()));
  }
}

}  // namespace

BatchOptions::BatchOptions(CommandLine& line, LaunchRequest& request, bool takesList)
    : request_(request) {
  if (takesList) {
    line.option(
        "--each FILE",
        "Run the command once for each line, as one task; - is our input. {} stands for the "
        "line, and so does $1 with -c.",
        list_);
    line.flag("-0, --null", "With --each, items end in NUL and not in a newline.", nulEnded_);
  }
  line.flag("--fail-fast", "With --each, start no more items after a failure.",
            request.recipe.failFast);
}

void BatchOptions::apply(const std::optional<std::string>& script) {
  Recipe& recipe = request_.recipe;
  recipe.batch |= list_.has_value();
  if (nulEnded_ && !list_) throw UsageError("--null needs a list. Add --each FILE");
  if (!recipe.batch) {
    if (recipe.failFast) throw UsageError("--fail-fast needs a list. Add --each FILE");
    return;
  }
  if (script) {
    checkItemScript(*script);
    recipe.itemIsParameter = true;
  }
  if (request_.jobs) recipe.jobs = std::exchange(request_.jobs, std::nullopt);
  checkBatchSlots(recipe);
  if (!list_) return;
  if (list_->empty()) throw UsageError("--each: the file name is empty");
  request_.items = itemsOfFile(*list_, nulEnded_);
}

void checkItemScript(std::string_view script) {
  const auto has = [&](std::string_view part) {
    return script.find(part) != std::string_view::npos;
  };
  if (std::ranges::none_of(std::array{"{}", "{.}", "{/}", "{//}", "{/.}"}, has) ||
      std::ranges::any_of(std::array{"$1", "${1", "$@", "${@", "$*", "$BG_ITEM", "${BG_ITEM"},
                          has)) {
    return;
  }
  throw UsageError(
      "A script never has its item pasted in, so {} stays as it is. Write \"$1\" for the item");
}

LaunchRequest resumeRequest(Database& database, const std::string& id) {
  const Task batch = lookUp(database, id);
  if (!batch.itemsJson) {
    throw Error(formatted("Task {0} is not a batch. To run it again, use bg-run --rerun {0}", id));
  }
  if (batch.running()) throw Error(formatted("Cannot resume {}: it is still running", id));
  LaunchRequest request = rerunRequest(database, id);
  request.owner = batch.owner;
  request.recipe.jobs = batch.jobs;
  request.recipe.delay = 0ms;
  request.recipe.at.reset();
  request.items = itemsOfBatch(id, {.statuses = {"waiting", "running", "failed", "killed"}});
  return request;
}

}  // namespace bg
