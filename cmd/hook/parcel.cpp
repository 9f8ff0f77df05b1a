#include "cmd/hook/parcel.hpp"

#include "runtime/delivery/message.hpp"
#include "store/base/text.hpp"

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

Parcel packParcel(Inbox& inbox, Parcel::Content content, size_t limit) {
  Parcel parcel;
  while (const std::optional<Task> task = inbox.next()) {
    if (content == Parcel::Content::Waking && !task->trigger) continue;
    const std::string addition = (parcel.ids.empty() ? "" : "\n") + xmlWithin(*task, limit);
    if (parcel.text.size() + addition.size() > limit) break;
    parcel.text += addition;
    parcel.ids.push_back(task->id);
  }
  return parcel;
}

}  // namespace bg
