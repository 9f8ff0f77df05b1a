#include <set>

#include "cmd/cli/console.hpp"
#include "cmd/cli/entry.hpp"
#include "cmd/cli/task_operands.hpp"
#include "cmd/cli/values.hpp"
#include "cmd/shell/prompt.hpp"
#include "cmd/views/json.hpp"
#include "cmd/views/task_text.hpp"
#include "runtime/delivery/alert_message.hpp"
#include "runtime/delivery/inbox.hpp"
#include "runtime/delivery/markup.hpp"
#include "runtime/delivery/message.hpp"
#include "runtime/delivery/quoted_output.hpp"
#include "runtime/lookup/lookup.hpp"
#include "runtime/lookup/owner.hpp"
#include "runtime/wait/inbox_watch.hpp"
#include "store/base/error.hpp"
#include "store/base/text.hpp"

namespace bg::inbox_command {
namespace {

constexpr Manual kManual{
    .name = "bg-inbox",
    .summary = "print the notifications of tasks that have ended, and alerts",
    .usage = "[options]\n--ack ID...\n--nack TEXT ID...\n--init SHELL",
    .description =
        "Prints the owner's pending alerts and notifications, oldest first, and marks each as "
        "delivered once "
        "it has been written. Readers at the same time share them, and none gets one twice.",
    .examples = R"sh(# In ~/.bashrc: hear of finished tasks at the next prompt.
eval "$(bg-inbox --init bash)"
# Sleep until something ends.
bg-inbox --wait
# React to each.
bg-inbox --follow --json | jq --unbuffered -r .task.status)sh",
    .exitStatus = "0 on success, 1 on failure, 2 for bad usage, 75 if --timeout passed."};

struct Settings {
  bool wait = false;
  bool follow = false;
  bool peek = false;
  bool hold = false;
  bool xml = false;
  bool json = false;
  bool withOutput = false;
  int64_t limit = INT64_MAX;
  Instant deadline = kNever;
  std::optional<std::string> place;

  [[nodiscard]] Inbox::Mode mode() const {
    if (peek) return Inbox::Mode::Peek;
    return hold ? Inbox::Mode::Hold : Inbox::Mode::Claim;
  }
};

class Reader {
 public:
  Reader(Database& database, const std::string& owner, const Settings& settings)
      : settings_(settings),
        inbox_(Inbox::settleAndOpen(database, owner, settings.mode(), settings.place)) {}

  /// Prints what is on offer. Says whether the command has done its work.
  bool read() {
    inbox_.rewind();
    if (settings_.wait && !inbox_.claimWaking()) return false;
    while (printed_ < settings_.limit) {
      const std::optional<Notice> notice = inbox_.next();
      if (!notice) return !settings_.follow;
      const bool marks = !settings_.peek && !settings_.hold;
      if (!marks && !shown_.insert(notice->key()).second) continue;
      printLine(textOf(*notice));
      flushOutput();
      if (marks) inbox_.acknowledge({notice->key()});
      ++printed_;
    }
    return true;
  }

 private:
  [[nodiscard]] std::string textOf(const Notice& notice) const {
    const auto& [task, alert] = notice;
    std::optional<std::string> tail;
    if (settings_.withOutput)
      tail = alert ? quotedAlert(*alert) : quotedOutcome(inbox_.database(), task);
    if (settings_.json) return noticeJsonText(notice, tail);
    if (alert && settings_.xml) return alertXml(task, *alert, true);
    if (alert) {
      return painted(formatted("{} {}", task.id, visible(summaryOf(task, *alert))),
                     Colour::Yellow) +
             indentedAsData(alert->events.text());
    }
    const std::string text =
        settings_.xml ? notificationXml(task)
                      : painted(outcomeLine(task), colourOf(task)) +
                            (task.deliveryError ? ". " + visible(*task.deliveryError) : "");
    return tail && !tail->empty() ? text + '\n' + *tail : text;
  }

  const Settings& settings_;
  Inbox inbox_;
  std::set<std::string> shown_;
  int64_t printed_ = 0;
};

int readInbox(Database& database, const std::string& owner, const Settings& settings) {
  Reader reader(database, owner, settings);
  if (reader.read()) return 0;
  InboxWatch watch(database, owner);
  watch.watcher().watchReader();
  for (bool timedOut = false; !reader.read(); timedOut = watch.step(settings.deadline).timedOut) {
    if (timedOut) return kTryLater;
  }
  return 0;
}

/// Each text names a task that has ended, or is the key of an alert.
std::vector<std::string> keysOf(Database& database, const std::vector<std::string>& texts,
                                const std::string& owner) {
  if (texts.empty()) throw UsageError("Task ID is required");
  std::vector<std::string> keys;
  for (const std::string& text : texts) {
    if (const auto alert = AlertKey::parse(text); alert && isTaskId(alert->task)) {
      if (alert->number < 1 || alert->number > settleAndLoad(database, alert->task).alerts)
        throw Error(formatted("Task {} has no alert {}", alert->task, alert->number));
      keys.push_back(alert->text());
      continue;
    }
    keys.push_back(resolveId(database, text, owner, Intent::Change));
    if (settleAndLoad(database, keys.back()).running()) {
      throw Error(formatted("Task {} is running, so it has no notification yet", keys.back()));
    }
  }
  return keys;
}

/// A locked store holds a reader up no longer than its timeout allows, and does not end a follower.
Millis lockPatience(const Settings& settings) {
  const Millis most = settings.follow ? Millis(24h) : kToolPatience;
  if (settings.deadline == kNever) return most;
  return std::clamp<Millis>(Millis(pollTimeout(settings.deadline)), 1s, most);
}

int inbox(CommandLine& line) {
  Settings settings;
  bool ack = false;
  std::optional<std::string> failure;
  std::optional<std::string> owner;
  std::optional<std::string> shell;
  line.flag("-w, --wait", "First block until a notification that wakes is pending.", settings.wait);
  line.flag("-f, --follow", "Go on printing notifications as they come.", settings.follow);
  line.option("-t, --timeout DUR", "Give up after this long, also on a locked store.",
              settings.deadline, [](std::string_view text) { return now() + parseDuration(text); });
  line.option("--limit N", "Take only N.", settings.limit,
              [](std::string_view text) { return parseInteger(text, 0); });
  line.flag("--peek", "Mark nothing as delivered.", settings.peek);
  line.flag("--hold", "As --peek, but keep them from other readers for as long as this one runs.",
            settings.hold);
  line.flag("--ack", "Mark the notifications of the given IDs as delivered. An alert's is ID.N.",
            ack);
  line.option("--nack TEXT", "Log why the given IDs were not delivered. They stay pending.",
              failure);
  line.flag("--xml", "Print <background-task-notification> elements.", settings.xml);
  line.flag("--json", "Print one JSON object a line.", settings.json);
  line.flag("--with-output", "Add a failure's errors, or a success's last lines.",
            settings.withOutput);
  line.option("--owner OWNER", "Read this owner's inbox.", owner, parseName);
  declareHere(line, settings.place, "Only of this project's tasks.");
  line.option("--init SHELL", "Print the prompt integration for bash, zsh or fish.", shell);
  const std::vector<std::string> texts = line.parse();
  line.refuseTogether({"xml", "json"});
  line.refuseTogether({"here", "hold", "ack", "nack", "init"});
  line.refuseTogether({"wait", "follow", "ack", "nack", "init"});
  line.refuseTogether({"peek", "hold", "ack", "nack"});
  if (!ack && !failure && !texts.empty())
    throw UsageError("Task IDs go with --ack. To see a task, use bg-status ID");

  if (shell) {
    print(promptIntegration(*shell));
    return 0;
  }

  Database database(Home::locate(), Database::Access::Existing, lockPatience(settings));
  if (ack) {
    acknowledge(database, keysOf(database, texts, currentOwner(owner)));
    return 0;
  }
  if (failure) {
    recordFailedDelivery(database, keysOf(database, texts, currentOwner(owner)), *failure);
    return 0;
  }
  try {
    exitAtOnce(readInbox(database, currentOwner(owner), settings));
  } catch (const ReaderGone&) {
    throw Error(
        "Cannot write to standard output: Broken pipe. Unwritten notifications stay pending");
  }
}

const LinkedCommand kLinked(kManual, inbox);

}  // namespace
}  // namespace bg::inbox_command
