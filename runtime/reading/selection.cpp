#include "runtime/reading/selection.hpp"

#include "runtime/output/marks.hpp"
#include "store/base/error.hpp"
#include "store/base/quantities.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

[[noreturn]] void refuseMixedAttempts(std::string_view id) {
  throw Error(formatted("Task {} was started by a release that did not keep attempts apart", id));
}

void checkAttempt(const Task& task, int64_t attempt) {
  if (task.itemsJson)
    throw Error(formatted("Task {} is a batch, whose items have their own attempts. Add --item N",
                          task.id));
  if (attempt > task.attempt) {
    throw Error(formatted("Task {} has no attempt {}: it has made {}", task.id, attempt,
                          counted(task.attempt, "attempt")));
  }
  if (!task.protocol && task.attempt > 1) refuseMixedAttempts(task.id);
}

void checkItem(Database& database, const Task& task, const OutputSelection& selection) {
  constexpr int kProtocolOfItemAttempts = 4;
  std::optional<Item> item;
  forEachItem(database, selection.joined.value_or(BatchLine::of(task)),
              {.after = selection.item.value() - 1}, [&](const Item& next) {
                item = next;
                return false;
              });
  if (!item || item->number != selection.item)
    throw Error(formatted("Batch {} has no item {}", task.id, *selection.item));
  if (!selection.attempt) return;
  // Its row has the number only once the item has been seen to end.
  const int64_t most =
      item->outputTo ? item->attempt
                     : findRecipe(database, item->batch).value_or(Recipe{}).retries + int64_t{1};
  if (selection.attempt > most) {
    throw Error(formatted("Item {} of {} has no attempt {}: its last is {}", item->number,
                          item->batch, *selection.attempt, most));
  }
  if (most > 1 && findTask(database, item->batch).value_or(task).protocol < kProtocolOfItemAttempts)
    refuseMixedAttempts(item->batch);
}

}  // namespace

OutputRange OutputSelection::rangeIn(const OutputFile& output, const Home& home,
                                     const std::string& id) const {
  const Mark toCome{.offset = output.end()};
  OutputRange range;
  if (attempt && !item) {
    const MarkReader attempts(home.attempts(id));
    if (*attempt > 1) range.from = attempts.firstReaching(*attempt).value_or(toCome).offset;
    if (const std::optional<Mark> next = attempts.firstReaching(*attempt + 1))
      range.to = next->offset;
  }
  if (!since) return range;
  const int64_t first = MarkReader(home.times(id)).firstReaching(*since).value_or(toCome).offset;
  if (first <= range.from) return range;
  const bool mayBeInLine = first > output.begin() && first <= output.end();
  range.from = std::min(range.to, mayBeInLine ? output.endOfLines(1, first - 1) : first);
  return range;
}

void checkSelection(Database& database, const Task& task, const OutputSelection& selection) {
  if ((selection.timed || selection.since) &&
      !findRecipe(database, task.id).value_or(Recipe{}).timestamps) {
    throw Error(
        formatted("Task {} has not recorded when its lines came. Start it with bg-run --timestamps",
                  task.id));
  }
  if (!task.itemsJson && (selection.item || selection.tagged || selection.joined)) {
    throw Error(formatted("Task {} is not a batch, so it has no items", task.id));
  }
  if (selection.stream && !task.itemsJson &&
      !findRecipe(database, task.id).value_or(Recipe{}).split) {
    throw Error(formatted(
        "Task {} has stdout and stderr in one stream. Start it with --split to keep them apart",
        task.id));
  }
  if (selection.item) return checkItem(database, task, selection);
  if (selection.attempt) checkAttempt(task, *selection.attempt);
}

void countTruncation(const Home& home, Task& task) {
  const std::optional<OutputFile> output =
      task.running() ? std::nullopt : OutputFile::open(home, task.id);
  if (output && output->end() < task.output.written) {
    task.output.addUnsaved(task.output.written - output->end());
    task.output.written = output->end();
  }
}

}  // namespace bg
