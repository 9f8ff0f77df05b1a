#include "cmd/agents/hook/notification_bundle.hpp"

#include "runtime/delivery/alert_message.hpp"
#include "runtime/delivery/message.hpp"
#include "runtime/delivery/quoted_output.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

std::string xmlWithin(Task task, size_t limit) {
  constexpr size_t kKeptCharacters = 100;
  if (std::string xml = notificationXml(task); xml.size() <= limit) return xml;
  task.name = abbreviated(task.name, kKeptCharacters);
  if (auto& error = task.outcome.value().error) error = abbreviated(*error, kKeptCharacters);
  return notificationXml(task);
}

}  // namespace

NotificationBundle bundleNotifications(Inbox& inbox, NotificationBundle::Content content,
                                       size_t limit, const std::string& preface,
                                       const TaskIds& except) {
  NotificationBundle bundle{.ids = {}, .text = preface, .textWithoutOutput = preface};
  while (const std::optional<Notice> notice = inbox.next()) {
    const auto& [task, alert] = *notice;
    if (content == NotificationBundle::Content::Waking && !notice->wakes()) continue;
    if (std::ranges::count(except, notice->key()) > 0) continue;
    const std::string addition = (bundle.text.empty() ? "" : "\n") +
                                 (alert ? alertXml(task, *alert) : xmlWithin(task, limit));
    std::string tail = alert ? quotedAlert(*alert) : quotedOutcome(inbox.database(), task);
    if (!tail.empty()) tail.insert(0, 1, '\n');
    if (preface.size() + addition.size() + tail.size() > limit) tail.clear();
    if (bundle.text.size() + addition.size() + tail.size() > limit) break;
    bundle.text += addition + tail;
    bundle.textWithoutOutput += addition;
    bundle.ids.push_back(notice->key());
  }
  return content == NotificationBundle::Content::Waking && bundle.ids.empty() ? NotificationBundle{}
                                                                              : bundle;
}

std::string stoppedLine(Database& database, const Conversation& conversation) {
  constexpr size_t kMostNamed = 8;
  constexpr size_t kNameCharacters = 40;
  std::vector<std::string> names;
  for (const std::string& id : conversation.stopped()) {
    const std::optional<Task> task = findTask(database, id);
    // One that ended by itself first has a notification of its own.
    if (!task || (task->outcome && task->status() != Status::Killed)) continue;
    names.push_back(formatted("{} \"{}\"", id, xmlText(abbreviated(task->name, kNameCharacters))));
  }
  if (names.empty()) return {};
  if (const size_t count = names.size(); count > kMostNamed) {
    names.resize(kMostNamed);
    names.push_back(formatted("and {} more", count - kMostNamed));
  }
  return formatted("{}: {}.", kStoppedPreamble, joined(names, ", "));
}

}  // namespace bg
