#include "cmd/agents/hook/notification_bundle.hpp"

#include "runtime/delivery/alert_message.hpp"
#include "runtime/delivery/message.hpp"
#include "runtime/delivery/quoted_output.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/base/utf8.hpp"

namespace bg {
namespace {

using Content = NotificationBundle::Content;

constexpr size_t kKeptCharacters = 100;

std::string xmlWithin(Task task, size_t limit) {
  if (std::string xml = notificationXml(task); xml.size() <= limit) return xml;
  task.name = abbreviated(task.name, kKeptCharacters);
  if (auto& error = task.outcome.value().error) error = abbreviated(*error, kKeptCharacters);
  return notificationXml(task);
}

std::string endWithin(Database& database, const Task& task, size_t limit) {
  const std::string xml = xmlWithin(task, limit);
  const std::string tail = quotedOutcome(database, task);
  return tail.empty() || xml.size() + 1 + tail.size() > limit ? xml : xml + '\n' + tail;
}

std::string alertWithin(Task task, const Alert& alert, size_t limit) {
  constexpr std::string_view kCut = " [...]";
  task.name = abbreviated(task.name, kKeptCharacters);
  std::string text = alertXml(task, alert) + '\n' + quotedAlert(alert);
  if (text.size() <= limit) return text;
  return text.substr(0, startOfCharacter(text, limit - kCut.size())).append(kCut);
}

}  // namespace

std::string wakeLine(const std::string& key) {
  const std::optional<AlertKey> alert = AlertKey::parse(key);
  return alert ? formatted("Background task {} has an alert.", alert->task)
               : formatted("Background task {} has ended.", key);
}

NotificationBundle bundleNotifications(Inbox& inbox, Content content, size_t limit,
                                       const std::string& preface, const Keys& except) {
  const bool asUser = content == Content::AsUser || content == Content::EndsAsUser;
  // One notice has at least half, and then waits for a bundle without the preface.
  const size_t room = std::max(limit / 2, limit - std::min(limit, preface.size() + 1));
  NotificationBundle bundle{.keys = {}, .text = preface};
  while (const std::optional<Notice> notice = inbox.next()) {
    const auto& [task, alert] = *notice;
    if (content != Content::All && !notice->wakes()) continue;
    if (alert && content == Content::EndsAsUser) continue;
    if (std::ranges::count(except, notice->key()) > 0) continue;
    std::string addition = bundle.text.empty() ? "" : "\n";
    if (alert && asUser) {
      addition += wakeLine(notice->key()) + " Call bg_status, and its text will follow the reply.";
    } else if (alert) {
      addition += alertWithin(task, *alert, room);
    } else {
      addition += asUser ? xmlWithin(task, room) : endWithin(inbox.database(), task, room);
    }
    if (bundle.text.size() + addition.size() > limit) break;
    bundle.text += addition;
    if (!(alert && asUser)) bundle.keys.push_back(notice->key());
  }
  return content != Content::All && bundle.text == preface ? NotificationBundle{} : bundle;
}

}  // namespace bg
