#include "runtime/supervisor/alert_hook.hpp"

#include <poll.h>

#include "runtime/delivery/alert_message.hpp"
#include "runtime/delivery/inbox.hpp"
#include "runtime/ipc/spawn_supervisor.hpp"
#include "runtime/output/warning_log.hpp"
#include "runtime/supervisor/hook_script.hpp"
#include "runtime/supervisor/task_row.hpp"
#include "store/base/error.hpp"
#include "store/tables/alerts.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

class Carrier {
 public:
  explicit Carrier(const Assignment& assignment) : assignment_(assignment) {
    claims_.shareAlerts(assignment.id);
  }

  /// Delivers what is raised. Returns when the next alert is, if one is recorded already.
  Instant deliver(bool last) {
    while (true) {
      std::optional<Notice> notice;
      Millis wait = 0ms;
      row_.insist([&](Database& database) { notice = take(database, last, wait); });
      if (!notice) return wait > 0ms ? now() + wait : kNever;
      if (!runScript(notice->task, notice->alert.value())) leaveToInbox(notice->key());
    }
  }

 private:
  std::optional<Notice> take(Database& database, bool last, Millis& wait) {
    // Whoever has rung may not have committed yet.
    Transaction(database, Transaction::Durability::Unsynced).commit();
    const std::string& id = assignment_.id;
    std::optional<Alert> alert = pendingAlertOf(database, id);
    std::optional<Task> task = findTask(database, id);
    assignment_.recipe = findRecipe(database, id).value_or(Recipe{});
    if (!alert || !task || alert->key.text() == left_) return std::nullopt;
    if (assignment_.recipe.onAlert.value_or("").empty()) return std::nullopt;
    wait = last ? 0ms : timeUntilRaised(alert->time);
    alert = wait > 0ms ? std::nullopt : offerAlert(database, alert->key);
    return alert ? std::optional(Notice{std::move(*task), std::move(alert)}) : std::nullopt;
  }

  bool runScript(const Task& task, const Alert& alert) {
    HookScript script(assignment_, "--on-alert", assignment_.recipe.onAlert.value_or(""));
    script.environment()
        .set("BG_ALERT_KIND", alert.events.first.kind)
        .set("BG_ALERT_TEXT", alert.events.text())
        .set("BG_ALERT_COUNT", std::to_string(alert.events.count));
    while (script.awaitTry()) {
      if (script.run(task, alertXml(task, alert, true))) continue;
      const std::string key = alert.key.text();
      return row_.insist([&](Database& database) {
        acknowledge(database, {key}, {{key, alert.events.count}});
      });
    }
    return false;
  }

  void leaveToInbox(const std::string& key) {
    claims_.release(left_ = key);
    // Closing the writer lock wakes the inboxes, which a mere release does not.
    row_.insist([](Database& database) {
      Transaction(database, Transaction::Durability::Unsynced).commit();
    });
  }

  Assignment assignment_;
  Home home_{assignment_.home};
  TaskRow row_{home_, assignment_.id};
  Claims claims_{home_};
  std::string left_;
};

}  // namespace

void AlertHook::configure(const Assignment& assignment) {
  if (assignment.recipe.onAlert.value_or("").empty()) return process_.close();
  if (process_.descriptor() >= 0) return;
  try {
    NewSupervisor process({.id = assignment.id,
                           .home = Home(assignment.home).root(),
                           .surroundings = {.umask = assignment.surroundings.umask},
                           .recipe = assignment.recipe,
                           .protocol = kProtocol,
                           .role = Assignment::Role::AlertHook});
    process.awaitSetup();
    process_ = process.handOver({});
  } catch (const Error& error) {
    logWarning(Home(assignment.home), assignment.id,
               formatted("The --on-alert script will not run: {}", error.what()));
  }
}

void AlertHook::ring(const Assignment& assignment) {
  process_.ring();
  // One that has died is replaced, and looks as it starts.
  configure(assignment);
}

void deliverAlerts(const Assignment& assignment, Handoff& supervisor) {
  Carrier carrier(assignment);
  supervisor.send(SetupReport{});
  Instant next = kNever;
  for (bool last = false; !last; next = carrier.deliver(last)) {
    pollfd ring{supervisor.descriptor(), POLLIN, 0};
    last = poll(&ring, 1, pollTimeout(next)) > 0 && !supervisor.awaitRing();
  }
}

}  // namespace bg
