#include "runtime/batch/list_script.hpp"

#include <poll.h>
#include <unistd.h>

#include <array>

#include "runtime/output/writer.hpp"
#include "runtime/process/signals.hpp"
#include "runtime/process/subprocess.hpp"
#include "runtime/supervisor/child_plan.hpp"
#include "runtime/sweep/sweep.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/tables/deletion.hpp"
#include "store/tables/scripted_list.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

constexpr const char* kStoppedWhileListing = "The batch was stopped before its list was complete";

ChildPlan planListScript(const Batch& batch, int errors) {
  Recipe recipe = batch.recipe;
  recipe.input.reset();  // That is each item's.
  ChildPlan plan = planChild(ChildRole::Item,
                             {batch.id, batch.home.root(), {.umask = usePrivateUmask()}, recipe},
                             {}, recipe.listScript.value_or(""));
  plan.gated = true;
  plan.errors = errors;
  return plan;
}

class ListScript {
 public:
  ListScript(const Batch& batch, OutputWriter& output)
      : recipe_(batch.recipe),
        output_(output),
        deadline_(recipe_.timeout ? now() + *recipe_.timeout : kNever),
        process_(planListScript(batch, errors_.writer.get())) {
    errors_.writer.close();
    output_.label({.stream = Stream::Err});
  }
  ListScript(const ListScript&) = delete;
  ListScript& operator=(const ListScript&) = delete;
  ~ListScript() {
    if (!process_.outcome()) process_.kill({});
  }

  /// As ListText::nextPiece. The last is given only once the script has succeeded.
  std::string nextPiece() {
    while ((stopping_ || unread_.size() < ListText::kPiece) && !ended()) await();
    checkNotStopping();
    if (unread_.size() < ListText::kPiece) checkOutcome();
    std::string piece = unread_.substr(0, ListText::kPiece);
    unread_.erase(0, piece.size());
    return piece;
  }

  /// A script that is asked to end may do so with 0, and with half of its list.
  void checkNotStopping() {
    if (signals_.take() || stopping_) throw Error(kStoppedWhileListing);
  }

 private:
  [[nodiscard]] bool ended() const { return process_.outcome() && process_.outputEnded(); }

  void await() {
    std::vector<pollfd> sources{{signals_.descriptor(), POLLIN, 0},
                                {errors_.reader.get(), POLLIN, 0}};
    process_.addSources(sources);
    poll(sources.data(), sources.size(), pollTimeout(deadline_));
    stopping_ |= signals_.take().has_value();
    // Otherwise the script has been asked to end too, and has its grace.
    if (stopping_ && !Backend::of(recipe_).stopReachesItems()) checkNotStopping();
    process_.advance(unread_);
    if (stopping_) unread_.clear();
    saveErrors();
    if (!ended() && now() >= deadline_) throw Error("The script of --each-from timed out");
  }

  /// At most what the largest pipe holds, since a child of the script may go on writing.
  void saveErrors() {
    constexpr size_t kKeptForMessage = 1024;
    std::array<char, ListText::kPiece> buffer;
    for (int reads = 16; reads > 0 && errors_.reader; --reads) {
      const ssize_t count = read(errors_.reader.get(), buffer.data(), buffer.size());
      if (count == 0) errors_.reader.close();
      if (count <= 0) return;
      const std::string_view bytes(buffer.data(), static_cast<size_t>(count));
      output_.append(bytes);
      lastErrors_ += bytes;
      lastErrors_.erase(0, lastErrors_.size() - std::min(lastErrors_.size(), kKeptForMessage));
    }
  }

  void checkOutcome() const {
    const std::optional<std::string> error = process_.outcome().value_or(Outcome{}).error;
    if (!error) return;
    const std::string_view said = trimmed(lastErrors_);
    const std::string_view lastLine = said.substr(said.rfind('\n') + 1);
    throw Error(formatted("The script of --each-from failed: {}{}{}", *error,
                          lastLine.empty() ? "" : ": ", visible(abbreviated(lastLine, 200))));
  }

  const Recipe& recipe_;
  OutputWriter& output_;
  Instant deadline_;
  SignalQueue signals_{signalSet({SIGTERM})};
  Pipe errors_ = makePipe();
  Subprocess process_;
  std::string unread_;
  std::string lastErrors_;
  bool stopping_ = false;
};

bool runAndStoreList(Batch& batch, Database& database, int64_t unsavedBefore) {
  OutputWriter output(batch.home, batch.id, batch.recipe, OutputWriter::File::Existing,
                      unsavedBefore);
  ListScript script(batch, output);
  const ItemSource items = sweepItems(
      batch.recipe, ListText{"the output of --each-from", [&] { return script.nextPiece(); }});
  const int64_t total = insertItems(database, batch.id, [&](Database& store) {
    std::vector<Item> page = items(store);
    script.checkNotStopping();
    return page;
  });
  return recordList(database, batch.id, total, batch.recipe.parameters, output.counts().unsaved);
}

}  // namespace

bool storeScriptedList(Batch& batch, Database& database, Task& task) {
  discardItems(database, batch.id);  // A crash may have left some.
  std::string fault = kStoppedWhileListing;
  try {
    if (runAndStoreList(batch, database, task.output.unsaved)) {
      const Task stored = findTask(database, batch.id).value_or(task);
      task.itemsJson = stored.itemsJson;
      task.output = stored.output;
      return true;
    }
  } catch (const Error& error) {
    fault = validUtf8(error.what());
  }
  discardItems(database, batch.id);
  recordListFault(database, batch.id, fault);
  return false;
}

}  // namespace bg
