#include "runtime/delivery/message.hpp"

#include "runtime/delivery/markup.hpp"
#include "runtime/delivery/telemetry.hpp"
#include "runtime/lookup/lineage.hpp"
#include "store/base/format.hpp"
#include "store/base/quantities.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/model/item.hpp"

namespace bg {

std::string failureOf(const Task& task) {
  constexpr size_t kMostQuoted = 200;
  std::string error = task.outcome.value().error.value_or("");
  const std::string message = progressOf(task).message.value_or("");
  if (task.status() != Status::Failed || message.empty()) return error;
  return formatted("{}; last report: {}", error, abbreviated(message, kMostQuoted));
}

std::string lossOf(const Task& task) {
  return task.output.unsaved > 0 ? sizeText(task.output.unsaved) + " of output not saved" : "";
}

std::string summaryOf(const Task& task) {
  const Outcome& outcome = task.outcome.value();
  std::string summary = formatted("\"{}\" ", task.name);
  summary += outcome.status() == Status::Killed ? "was killed" : nameOf(outcome.status());
  if (const std::optional<int64_t> runTime = task.runTime()) {
    summary += (outcome.error ? " after " : " in ") + durationText(Millis(*runTime));
  }
  if (task.attempt > 1) summary += formatted(", at attempt {}", task.attempt);
  if (task.itemsJson && !outcome.error) {
    summary += formatted(" ({})", counted(ItemCounts::fromJson(*task.itemsJson).total, "item"));
  }
  if (outcome.error) summary += formatted(" ({})", failureOf(task));
  if (hasPartOfList(task)) summary += formatted("; resumed from a list of {}", *task.lineItems);
  if (task.output.unsaved > 0) summary += "; " + lossOf(task);
  return summary;
}

std::string notificationXml(const Task& task) {
  const Outcome& outcome = task.outcome.value();
  std::string xml = "<background-task-notification>\n";
  xml += xmlElement("task-id", task.id);
  xml += xmlElement("task-name", task.name);
  xml += xmlElement("status", nameOf(outcome.status()));
  if (outcome.exitCode) xml += xmlElement("exit-code", std::to_string(*outcome.exitCode));
  if (outcome.error) xml += xmlElement("error", *outcome.error);
  xml += xmlElement("output-file", task.outputPath);
  xml += xmlElement("summary", summaryOf(task) + '.');
  xml += xmlElement(
      "guidance",
      "This status is durable: there is no need to confirm it with bg_status. Use bg_logs only "
      "if you need the output.");
  return xml + "</background-task-notification>";
}

}  // namespace bg
