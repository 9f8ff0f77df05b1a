#include "runtime/batch/runner.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <deque>

#include "runtime/batch/batch_room.hpp"
#include "runtime/batch/item_results.hpp"
#include "runtime/batch/item_slots.hpp"
#include "runtime/batch/lane.hpp"
#include "runtime/batch/list_script.hpp"
#include "runtime/batch/workplaces.hpp"
#include "runtime/ipc/lifeline.hpp"
#include "runtime/output/warning_log.hpp"
#include "runtime/output/writer.hpp"
#include "runtime/process/scheduling.hpp"
#include "runtime/process/signals.hpp"
#include "runtime/supervisor/alert_watch.hpp"
#include "runtime/supervisor/attempt.hpp"
#include "runtime/supervisor/hold_watch.hpp"
#include "runtime/supervisor/restart_policy.hpp"
#include "store/base/error.hpp"
#include "store/base/fields.hpp"
#include "store/base/text.hpp"
#include "store/tables/admission.hpp"
#include "store/tables/alerts.hpp"
#include "store/tables/items.hpp"
#include "store/tables/scripted_list.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

/// A power cut repeats no item that ended longer ago than this.
constexpr Millis kSyncInterval = 1s;

// While a write waits, no output is saved.
constexpr Millis kWritePatience = 100ms;
constexpr Millis kWriteBackOff = 250ms;

constexpr int kRunnerFailed = 2;

class Runner {
 public:
  Runner(const Batch& batch, Database& database, const Task& task)
      : batch_(batch),
        task_(task),
        database_(database),
        output_(batch.home, batch.id, batch.recipe, OutputWriter::File::Existing,
                task.output.unsaved),
        counts_(ItemCounts::fromJson(task.itemsJson.value_or(""))) {
    alerts_.configure(edited_);
  }

  /// Says whether every item completed.
  bool run() {
    while (true) {
      if (alerts_.due() != nullptr) writeDue_ = now();
      if (now() >= writeDue_) tryToAdvance();
      alerts_.silence().setAtWork(counts_.running > 0);
      const bool pauses = heldBack_ || room_.awaitsNext();
      if (writeDue_ == kNever && (stopping_ || !pauses) && places_.busy() == 0) break;
      if (now() >= syncDue_) sync();
      awaitEvents();
    }
    return counts_.completed == counts_.total;
  }

 private:
  /// The item waits for the next job, if the batch goes on.
  void putBack(Item item) {
    room_.noteFull();
    const auto next = std::ranges::upper_bound(waiting_, item.number, {}, &Item::number);
    waiting_.insert(next, std::move(item));
  }

  void tryToAdvance() {
    try {
      advance();
      writeDue_ = std::exchange(laneDue_, kNever);
    } catch (const StoreError& error) {
      if (access(batch_.home.database().c_str(), F_OK) != 0) throw;
      if (error.cause() != StoreError::Cause::Busy) complain(error);
      if (error.cause() == StoreError::Cause::Full) results_.refuseAll(error.what());
      writeDue_ = now() + kWriteBackOff;
      alerts_.retryAt(writeDue_);
    }
  }

  /// Changes nothing here until its commit has succeeded, so that it can be tried again.
  void advance() {
    std::vector<Workplace*> starting;
    bool alerted = false;
    {
      Transaction transaction(database_, Transaction::Durability::Bulk, kWritePatience);
      const std::optional<int64_t> jobs = batchJobs(database_, batch_.id);
      if (!jobs) throw Error("its row is no longer running");
      if (mayBeEdited_) takeEdit();
      ItemCounts counts = counts_;
      for (const Item& item : ended_) {
        updateItem(transaction, batch_.id, item);
        --counts.running;
        ++(item.status == Status::Completed ? counts.completed : counts.failed);
      }
      results_.record(transaction);
      counts.running += places_.record(transaction, batch_.id);
      // The items that run go on beside a reader that is behind, since it may be waiting for one.
      heldBack_ = !holds_.makeRoom(output_);
      ItemSlots slots(transaction, task_, batch_.recipe, places_.slotsInUse());
      if (!stopping_ && !heldBack_ && !(batch_.recipe.failFast && counts.failed > 0)) {
        const int64_t busy = places_.busy();
        if (busy == 0 && *jobs > 0) room_.replaceIfFull();
        starting = claimItems(transaction, slots, std::min(*jobs, room_.size()), busy);
      }
      if (!batch_.recipe.slurm) counts.running += std::ssize(starting);
      recordBatchProgress(transaction, batch_.id, counts, output_.counts().unsaved);
      // With no item at work, this may be the last commit.
      const AlertEvents* events = alerts_.due(counts.running == 0);
      if (events != nullptr) recordAlert(transaction, batch_.id, *events);
      if (events != nullptr && edited_.onAlert)
        sendRequest(batch_.home, batch_.id, {.kind = Request::Kind::Alerted});
      commitAndWake(transaction, slots.settle());
      if (events != nullptr) {
        alerts_.recorded();
        alerted = true;
      }
      counts_ = counts;
      results_.recorded();
      places_.recorded();
      // Here, since the end of the transaction may spend a while on a checkpoint.
      for (Workplace* place : starting) {
        place->item = std::move(waiting_.front());
        waiting_.pop_front();
        ItemOrder order{place->item->number, place->item->value, place->item->paramsJson,
                        place->lease,        edited_.timeout,    edited_.idleTimeout};
        order.jobId = room_.jobId();
        order.attemptsUsed = place->item->attempt - 1;
        order.recorded = place->item->status.has_value();
        place->lane->link().send(LanePacket::Order, encodeFields(order));
      }
    }
    if (alerted) announceAlert();
    if (ended_.empty()) return;
    output_.touch();  // A follower may be waiting for one of these to end.
    syncDue_ = std::min(syncDue_, now() + kSyncInterval);
    ended_.clear();
  }

  void takeEdit() {
    if (std::optional<Revision> revision = revisionAfter(database_, batch_.id, task_.revision)) {
      task_.revision = revision->number;
      edited_ = std::move(revision->recipe);
      alerts_.configure(edited_);
    }
    mayBeEdited_ = false;
  }

  /// Our commits are not synced at once, and wake no inbox. Closing a lock that was open for
  /// writing does.
  void announceAlert() {
    sync();
    tryOpen(batch_.home.claims(), O_WRONLY | O_CREAT);
  }

  /// Marks the first of `waiting_` as running, one for each place that is returned.
  std::vector<Workplace*> claimItems(Transaction& transaction, ItemSlots& slots, int64_t jobs,
                                     int64_t running) {
    const Recipe& recipe = batch_.recipe;
    if (!recipe.slots.empty()) jobs = std::min(jobs, std::ssize(recipe.slots) / recipe.weight);
    jobs = std::min({jobs, batch_.allocation.size, slots.itemsWithinMemory()});
    std::vector<Workplace*> starting;
    for (int64_t number = 1; running + std::ssize(starting) < jobs; ++number) {
      Workplace& place = places_.numbered(number);
      if (place.item) continue;
      if (waiting_.size() == starting.size() && !readAhead()) break;
      if (!place.lane && !openLane(place, number, running + std::ssize(starting))) break;
      const std::optional<Lease> lease = slots.take(number);
      if (!lease) break;
      place.lease = *lease;
      Item& item = waiting_[starting.size()];
      item.attempt = std::max(item.attempt, 1);
      item.slot = lease->slot;
      if (item.attempt == 1) item.outputFrom = output_.counts().written;
      if (!recipe.slurm) {
        item.status = Status::Running;
        item.startTime = unixMillis();
        updateItem(transaction, batch_.id, item);
      }
      starting.push_back(&place);
    }
    return starting;
  }

  bool readAhead() {
    constexpr int64_t kAhead = 64;
    std::vector<Item> page = readItems(database_, batch_.id, {{"waiting"}, lastRead_}, kAhead);
    if (page.empty()) return false;
    lastRead_ = page.back().number;
    std::ranges::move(page, std::back_inserter(waiting_));
    return true;
  }

  /// For want of processes or descriptors the batch goes on with fewer lanes, if it has any.
  bool openLane(Workplace& place, int64_t number, int64_t busyLanes) {
    try {
      place.lane.emplace(batch_, number);
      shortage_ = {};
      return true;
    } catch (const SystemError& error) {
      if (busyLanes == 0) {
        const std::optional<Millis> pause = shortage_.pauseAfter(error);
        if (!pause) throw;
        laneDue_ = now() + *pause;
      }
      complain(error);
      return false;
    }
  }

  void awaitEvents() {
    std::deque<Workplace>& places = places_.all();
    std::vector<pollfd> sources{{signals_.descriptor(), POLLIN, 0}};
    for (const Workplace& place : places) {
      sources.push_back({place.lane ? place.lane->link().descriptor() : -1, POLLIN, 0});
    }
    sources.push_back({room_.descriptor(), POLLIN, 0});
    sources.push_back({holds_.descriptor(), POLLIN, 0});
    poll(sources.data(), sources.size(),
         pollTimeout(std::min({writeDue_, syncDue_, holds_.deadline(), alerts_.deadline()})));
    if (holds_.due(sources.back())) writeDue_ = now();
    if (sources[places.size() + 1].revents != 0) {
      room_.takeNext();
      writeDue_ = now();
    }
    while (const auto number = sources[0].revents != 0 ? signals_.take() : std::nullopt) {
      if (*number == kRunnerReportSignal) {
        alerts_.silence().noteActivity();
        continue;
      }
      stopping_ |= *number == SIGTERM;
      mayBeEdited_ = true;
      writeDue_ = now();
    }
    for (size_t index = 0; index < places.size(); ++index) {
      if (sources[index + 1].revents != 0) takeMessage(places[index]);
    }
  }

  void takeMessage(Workplace& place) {
    const std::optional<LaneLink::Message> message = place.lane.value().link().receive();
    if (!message && place.item) throw Error("the process that ran an item has died");
    if (!message) return place.lane.reset();
    if (message->kind == LanePacket::Report)
      return takeReport(place, decodeFields<ItemReport>(message->bytes));
    if (message->kind == LanePacket::Started) {
      place.stepStart = unixMillis();
      writeDue_ = std::min(writeDue_, now());
      return;
    }
    Item& item = place.item.value();
    if (message->kind == LanePacket::Retry) {
      ++item.attempt;
      place.retried = true;
      writeDue_ = std::min(writeDue_, now());
      return alerts_.attemptEnded(static_cast<int32_t>(item.number), std::string(message->bytes));
    }
    output_.label({static_cast<int32_t>(item.number),
                   message->kind == LanePacket::Err ? Stream::Err : Stream::Out, item.attempt});
    output_.append(message->bytes);
    if (output_.capPassed() && !std::exchange(stopping_, true)) {
      sendRequest(batch_.home, batch_.id, {.kind = Request::Kind::CapPassed});
    }
  }

  void takeReport(Workplace& place, const ItemReport& report) {
    if (report.laneRetires) place.lane.reset();
    writeDue_ = std::min(writeDue_, now());
    if (report.putBack) return putBack(std::exchange(place.item, std::nullopt).value());
    Item& item = ended_.emplace_back(std::exchange(place.item, std::nullopt).value());
    alerts_.attemptEnded(static_cast<int32_t>(item.number));
    item.status = report.outcome.status();
    item.exitCode = report.outcome.exitCode;
    if (report.outcome.error) item.error = validUtf8(*report.outcome.error);
    item.endTime = unixMillis();
    item.attempt = report.attempt;
    item.outputTo = output_.counts().written;
    item.maxRssKib = report.maxRssKib;
    results_.take(item);
  }

  void sync() {
    syncDue_ = kNever;
    try {
      database_.syncLog();
    } catch (const StoreError& error) {
      complain(error);
    }
  }

  void complain(const Error& error) {
    if (std::exchange(lastComplaint_, error.what()) == error.what()) return;
    logWarning(batch_.home, batch_.id, lastComplaint_);
  }

  const Batch& batch_;
  Task task_;                      ///< As it was at the start.
  Recipe edited_ = batch_.recipe;  ///< For what an edit can change while it runs.
  bool mayBeEdited_ = true;
  Database& database_;
  OutputWriter output_;
  AlertWatch alerts_{output_, batch_.id};
  HoldWatch holds_{batch_.home, batch_.id};
  bool heldBack_ = false;  ///< No item starts until a reader has caught up.
  SignalQueue signals_{signalSet({SIGTERM, kRunnerReviewSignal, kRunnerReportSignal})};
  ItemCounts counts_;  ///< As the row has them.
  ItemResults results_{batch_.home, batch_.id};
  BatchRoom room_{Backend::of(batch_.recipe), batch_.allocation};
  Workplaces places_;
  std::deque<Item> waiting_;  ///< The next few.
  int64_t lastRead_ = 0;
  std::vector<Item> ended_;  ///< Their ends are not recorded yet.
  Instant writeDue_ = now();
  ShortageBackOff shortage_;
  Instant laneDue_ = kNever;  ///< Of the next try, when not one lane could be opened.
  Instant syncDue_ = kNever;
  bool stopping_ = false;
  std::string lastComplaint_;
};

/// The supervisor's channel would lead into the output file, which is ours to write.
void silenceStreams() {
  const Fd nothing = openFile("/dev/null", O_WRONLY);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(nothing.get(), stream);
}

}  // namespace

int runBatch(const std::string& id) {
  // Under the supervisor's name it would be spared as another task's.
  prctl(PR_SET_NAME, "bg-batch");
  // What bg-kill --signal sends to the task is meant for the items.
  const AllSignalsBlocked blocked;
  const Home home = Home::locate();
  home.follow();
  std::optional<Batch> batch;
  std::optional<Database> database;
  std::optional<Runner> runner;
  try {
    silenceStreams();
    database.emplace(home, Database::Access::Supervisor);
    std::optional<Task> task = findTask(*database, id);
    if (!task || task->supervisor.pid != getppid()) throw Error("only its supervisor starts it");
    batch = {home, id, findRecipe(*database, id).value()};
    task->slotsWanted = slotsOfEachItem(*database, *task, batch->recipe);
    batch->allocation = Backend::of(batch->recipe).allocation();
    if (awaitsList(*task, batch->recipe) && !storeScriptedList(*batch, *database, *task)) _exit(1);
    preferShortTimeSlices();  // A lane stands still until we have recorded its next item.
    const bool completed = runner.emplace(*batch, *database, *task).run();
    runner.reset();
    _exit(completed ? 0 : 1);  // With the signals still blocked.
  } catch (const std::exception& error) {
    logWarning(home, id, std::string("The batch's runner failed: ") + error.what());
    _exit(kRunnerFailed);  // Without waiting for busy lanes, which die with this process.
  }
}

}  // namespace bg
