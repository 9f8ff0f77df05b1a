#include "cmd/run/batch_options.hpp"

#include "cmd/run/item_command_check.hpp"
#include "runtime/launch/item_sources.hpp"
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
    : line_(line), request_(request) {
  if (takesList) {
    line.option(
        "--each FILE",
        "Run the command once for each line, as one task; - is our input. {} stands for the "
        "line, and so does $1 with -c.",
        list_);
    line.flag("-0, --null", "With --each, items end in NUL and not in a newline.", nulEnded_);
  }
  line.add("-I, --placeholder STRING",
           "With --each, only STRING stands for the item, so braces stay as they are.",
           [this](const std::string& text) {
             if (text.empty()) throw UsageError("it is empty");
             request_.recipe.placeholder = text;
           });
  line.flag("--fail-fast", "With --each, start no more items after a failure.",
            request.recipe.failFast);
}

void BatchOptions::apply(const std::optional<std::string>& script, bool isNew) {
  if (line_.timesGiven("each") > 1) {
    throw UsageError("--each takes one list. Join them, as in: cat a b | bg-run --each - COMMAND");
  }
  Recipe& recipe = request_.recipe;
  recipe.batch |= list_.has_value();
  if (nulEnded_ && !list_) throw UsageError("--null needs a list. Add --each FILE");
  if (!recipe.batch) {
    if (recipe.placeholder) throw UsageError("-I needs a list. Add --each FILE");
    if (recipe.failFast) throw UsageError("--fail-fast needs a list. Add --each FILE");
    return;
  }
  if (script) {
    checkItemScript(*script, recipe.placeholder);
    recipe.itemIsParameter = true;
  } else if (!recipe.itemIsParameter && (isNew || list_)) {
    checkItemArguments(recipe);
  }
  if (request_.jobs) recipe.jobs = std::exchange(request_.jobs, std::nullopt);
  checkBatchSlots(recipe);
  if (!list_) return;
  if (list_->empty()) throw UsageError("--each: the file name is empty");
  request_.items = itemsOfFile(*list_, nulEnded_);
  request_.lineItems.reset();
}

}  // namespace bg
