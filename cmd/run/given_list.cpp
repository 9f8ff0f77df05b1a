#include "cmd/run/given_list.hpp"

#include <algorithm>
#include <filesystem>

#include "runtime/launch/item_sources.hpp"
#include "runtime/launch/validate.hpp"
#include "runtime/sweep/parameter_check.hpp"
#include "runtime/sweep/parameter_names.hpp"
#include "runtime/sweep/sweep.hpp"
#include "store/base/error.hpp"
#include "store/base/file.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {

namespace {

/// Otherwise each line would run, the header too, with the name left as it is.
void refuseTableAsList(const Recipe& recipe, const std::string& path) {
  constexpr size_t kMostRead = 4096;
  const std::vector<std::string> used = parameterKeysUsedBy(recipe);
  // A pipe could not be read again.
  if (std::error_code ignored; used.empty() || !std::filesystem::is_regular_file(path, ignored))
    return;
  std::string header = readAll(openFile(path, O_RDONLY).get(), path, kMostRead);
  header.resize(std::min(header.find_first_of("\r\n"), header.size()));
  std::ranges::replace_if(
      header, [](char letter) { return letter == ';' || letter == '\t'; }, ',');
  for (const std::string_view name : split(header, ',')) {
    if (std::ranges::count(used, parameterKey(name)) == 0 || header.find(',') == std::string::npos)
      continue;
    throw UsageError(formatted("The command names the column {} of {}. Add --columns",
                               visible(name), visible(path)));
  }
}

}  // namespace

void makeWayForList(const GivenOptions& given, Recipe& recipe) {
  if (given.count("each") > 1) {
    throw UsageError("--each takes one list. Join them, as in: cat a b | bg-run --each - COMMAND");
  }
  if (given.count("each-from") > 1)
    throw UsageError("--each-from takes one script. Join them with &&");
  if (given.has("each") && given.has("each-from"))
    throw UsageError("--each cannot go with --each-from: a batch has one list");
  if (given.has("each") || given.has("each-from")) {
    recipe.listScript.reset();
    recipe.listIsNulEnded = false;
    if (given.has("null")) recipe.listHasColumns = false;
    return;
  }
  if (!given.has("rerun") || !recipe.batch || recipe.gridsOnly || recipe.listScript) return;
  // Its list is stored only as the items that were made of it.
  for (const char* name : {"grid", "columns", "null"}) {
    if (given.has(name))
      throw UsageError(formatted("--{} needs --each beside --rerun: give the list again", name));
  }
}

void takeList(const GivenOptions& given, LaunchRequest& request) {
  Recipe& recipe = request.recipe;
  const std::optional<std::string> file = given.text("each");
  if (!file && !given.has("each-from") && !given.has("grid")) {
    if (!recipe.listScript || !recipe.listHasColumns) checkParameterUse(recipe);
    return;
  }
  request.lineItems.reset();
  recipe.parameters.clear();
  // What has been read is gone, so a launch that will be refused must not read a header.
  validate(recipe);
  if (file && !recipe.listHasColumns && !recipe.listIsNulEnded) refuseTableAsList(recipe, *file);
  if (!recipe.listScript) {
    request.items = sweepItems(recipe, file ? std::optional(textOfFile(*file)) : std::nullopt);
    return;
  }
  // Without columns, all names are known already.
  if (!recipe.listHasColumns) sweepItems(recipe, std::nullopt);
  request.items = noItemsYet();
}

}  // namespace bg
