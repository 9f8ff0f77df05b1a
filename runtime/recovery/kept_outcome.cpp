#include "runtime/recovery/kept_outcome.hpp"

#include <unistd.h>

#include "store/base/error.hpp"
#include "store/base/fields.hpp"

namespace bg {
namespace {

// The file has the fields, an empty one, and then the result, which may hold any byte.
constexpr std::string_view kEndOfFields("\0\0", 2);

struct OutcomeRecord {
  Task task;
  Outcome outcome;
  bool measured = false;
  ResourceUsage usage;
  bool hasResult = false;
  std::optional<std::string> refusal;

  static void fields(auto& self, auto& field) {
    field("reason", self.outcome.reason);
    field("error", self.outcome.error);
    field("code", self.outcome.exitCode);
    field("signal", self.outcome.signal);
    field("start", self.task.startTime);
    field("end", self.task.endTime);
    field("pid", self.task.placement.pid);
    field("slurm-job", self.task.placement.slurmJobId);
    field("slurm-node", self.task.placement.slurmNode);
    field("written", self.task.output.written);
    field("dropped", self.task.output.dropped);
    field("unsaved", self.task.output.unsaved);
    field("measured", self.measured);
    field("user-cpu", self.usage.userCpuMs);
    field("system-cpu", self.usage.systemCpuMs);
    field("rss", self.usage.maxRssKib);
    field("result", self.hasResult);
    field("refusal", self.refusal);
  }
};

}  // namespace

bool keepOutcome(const Home& home, const Task& ended, const std::optional<StoredResult>& result) {
  const OutcomeRecord record{ended,
                             ended.outcome.value_or(Outcome{}),
                             ended.usage.has_value(),
                             ended.usage.value_or(ResourceUsage{}),
                             result.has_value(),
                             result ? result->refusal : std::nullopt};
  const std::string draft = home.scratch(ended.id);
  try {
    const Fd file = openFile(draft, O_WRONLY | O_CREAT | O_TRUNC);
    writeAll(file.get(), encodeFields(record) + '\0', draft);
    if (result) writeAll(file.get(), result->content, draft);
    publishFile(draft, home.outcome(ended.id));
    return true;
  } catch (const SystemError& error) {
    unlink(draft.c_str());
    // There may be room for the status alone.
    return result && !result->refusal &&
           keepOutcome(home, ended, StoredResult{.refusal = error.what()});
  }
}

std::optional<KeptOutcome> findKeptOutcome(const Home& home, Task task) {
  const std::string bytes = tryReadFile(home.outcome(task.id)).value_or("");
  const size_t end = bytes.find(kEndOfFields);
  if (end == std::string::npos) return std::nullopt;
  task.placement = {};
  OutcomeRecord record{std::move(task)};
  const FieldReader reader(std::string_view(bytes).substr(0, end));
  OutcomeRecord::fields(record, reader);

  KeptOutcome kept{std::move(record.task)};
  kept.ended.phase.reset();
  kept.ended.outcome = record.outcome;
  if (record.measured) kept.ended.usage = record.usage;
  if (record.hasResult) kept.result = {bytes.substr(end + kEndOfFields.size()), record.refusal};
  return kept;
}

}  // namespace bg
