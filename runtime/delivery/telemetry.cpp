#include "runtime/delivery/telemetry.hpp"

#include <csignal>
#include <nlohmann/json.hpp>

#include "runtime/delivery/exact_json.hpp"
#include "runtime/ipc/lifeline.hpp"
#include "runtime/output/plain.hpp"
#include "runtime/process/tree.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/sqlite/stalled_store.hpp"
#include "store/tables/alerts.hpp"
#include "store/tables/task_queries.hpp"
#include "store/tables/task_writes.hpp"

namespace bg {
namespace {

using Json = nlohmann::json;

// Merging and printing recurse, here and in whatever reads a snapshot.
constexpr int kMaxDepth = 32;

constexpr Millis kStallPatience = 1s;

void refuseOversized(size_t bytes) {
  if (bytes > kMaxTelemetryBytes) {
    throw UsageError("The telemetry would pass its limit of 64 KiB. Earlier values stay");
  }
}

void checkKnownKeys(const Json& patch) {
  const auto require = [&](const char* key, const char* kind, bool (*isKind)(const Json&)) {
    if (patch.contains(key) && !patch[key].is_null() && !isKind(patch[key])) {
      throw UsageError(formatted("The telemetry key \"{}\" must be {}", key, kind));
    }
  };
  require("progress", "a number from 0 to 1",
          [](const Json& value) { return value.is_number() && value >= 0 && value <= 1; });
  for (const char* key : {"message", "model"}) {
    require(key, "a string", [](const Json& value) { return value.is_string(); });
  }
}

/// JSON has no such numbers, but Python writes them, and a run that diverges must still report.
std::string withNonFiniteAsText(std::string_view json) {
  std::string text;
  for (bool inString = false; !json.empty();) {
    std::string_view token = json.substr(0, inString && json.front() == '\\' ? 2 : 1);
    for (const std::string_view word : {"NaN", "nan", "Infinity", "-Infinity", "inf", "-inf"}) {
      if (!inString && json.starts_with(word)) token = word;
    }
    text += !inString && token.size() > 1 ? formatted("\"{}\"", token) : std::string(token);
    if (token == "\"") inString = !inString;
    json.remove_prefix(token.size());
  }
  return text;
}

Json parsePatch(const std::string& given) {
  refuseOversized(given.size());
  const std::string text = withNonFiniteAsText(given);
  const auto limitDepth = [](int depth, Json::parse_event_t, const Json&) {
    if (depth > kMaxDepth) {
      throw UsageError(formatted("The telemetry is nested more than {} levels deep", kMaxDepth));
    }
    return true;
  };
  Json patch;
  try {
    patch = Json::parse(text, limitDepth);
  } catch (const Json::exception& error) {
    throw UsageError("The telemetry is not valid JSON: " + jsonErrorText(error));
  }
  if (!patch.is_object()) {
    throw UsageError(formatted("The telemetry must be a JSON object, not {}", patch.type_name()));
  }
  checkKnownKeys(patch);
  return parseExactJson<Json>(text);
}

/// Tells the supervisor of the report, if that has a use for it.
Task beginReport(Transaction& transaction, const std::string& id, bool isAlert) {
  Database& database = transaction.database();
  std::optional<Task> task = findTask(database, id);
  if (!task) throw Error(unknownIdText(id));
  if (!task->running()) throw Error(notRunningText(*task));
  const Recipe recipe = findRecipe(database, id).value_or(Recipe{});
  if (recipe.alertSilence || recipe.idleTimeout)
    sendRequest(database.home(), id, {.kind = Request::Kind::Reported});
  // An item keeps the --idle-timeout that it began with, whatever the recipe now says.
  if (const auto lane = recipe.batch ? enclosingLane(task->supervisor.pid) : std::nullopt)
    lane->signal(kLaneReportSignal);
  if (isAlert && recipe.onAlert) sendRequest(database.home(), id, {.kind = Request::Kind::Alerted});
  return std::move(*task);
}

Json storedTelemetry(const Task& task) {
  Json stored = Json::parse(task.telemetryJson.value_or("{}"), nullptr, false);
  return stored.is_object() ? stored : Json::object();
}

std::string patchedTelemetry(const std::string& stored, const Json& patch) {
  Json telemetry = parseExactJson<Json>(stored);
  telemetry.merge_patch(patch);
  std::string merged = exactJsonText(telemetry);
  refuseOversized(merged.size());
  return merged;
}

void patchItemReport(Transaction& transaction, const std::string& batch, const ItemAttempt& item,
                     const Json& patch) {
  const std::optional<std::string> stored = findItemReport(transaction.database(), batch, item);
  if (!stored) {
    throw Error(
        formatted("Cannot report for item {} of {}: this run of it has ended", item.number, batch));
  }
  setItemReport(transaction, batch, item, patchedTelemetry(*stored, patch));
}

void mergeTelemetry(const Home& home, const std::string& id, const Json& patch) {
  Database database(home, Database::Access::Existing, kStallPatience);
  Transaction transaction(database, Transaction::Durability::Unsynced);
  const Task task = beginReport(transaction, id, false);
  if (const std::optional<ItemAttempt> item = task.itemsJson ? enclosingItem(id) : std::nullopt) {
    patchItemReport(transaction, id, *item, patch);
  } else {
    setTelemetry(transaction, id, patchedTelemetry(task.telemetryJson.value_or("{}"), patch));
  }
  transaction.commit();
}

}  // namespace

ProgressReport progressOf(const Task& task) {
  ProgressReport report;
  if (!task.telemetryJson) return report;
  Json telemetry = storedTelemetry(task);
  if (telemetry["progress"].is_number()) report.fraction = telemetry["progress"].get<double>();
  if (telemetry["message"].is_string()) report.message = telemetry["message"].get<std::string>();
  return report;
}

std::optional<ItemAttempt> enclosingItem(const std::string& id) {
  const std::optional<int64_t> number = toInteger(environmentValue("BG_ITEM_NUMBER"));
  if (!number || environmentValue("BG_TASK_ID") != id) return std::nullopt;
  ItemAttempt item{.number = *number};
  if (const auto attempt = toInteger(environmentValue("BG_ITEM_ATTEMPT")))
    item.attempt = static_cast<int>(*attempt);
  return item;
}

std::optional<std::string> reportTelemetry(const Home& home, const std::string& id,
                                           const std::optional<std::string>& json,
                                           const ProgressReport& progress) {
  Json patch = json ? parsePatch(*json) : Json::object();
  if (progress.fraction) patch["progress"] = *progress.fraction;
  if (progress.message) patch["message"] = validUtf8(*progress.message);

  const bool mayDrop = !json || !enclosingItem(id);
  const Instant deadline = now() + kToolPatience;
  for (;;) {
    const bool wasStalled = storeIsStalled(home);
    try {
      mergeTelemetry(home, id, patch);
      return std::nullopt;
    } catch (const StoreError& error) {
      const bool busy = error.cause() == StoreError::Cause::Busy;
      if (mayDrop && error.cause() == StoreError::Cause::Full) return error.what();
      if (mayDrop && busy && wasStalled && storeIsStalled(home)) return error.what();
      if (!busy || now() >= deadline) throw;
    }
  }
}

void reportAlert(Database& database, const std::string& id, const std::string& text) {
  Transaction transaction(database, Transaction::Durability::Synced);
  const bool ofBatch = beginReport(transaction, id, true).itemsJson.has_value();
  const std::optional<ItemAttempt> item = ofBatch ? enclosingItem(id) : std::nullopt;
  std::string shown = item ? formatted("In item {}:\n", item->number) : "";
  recordAlert(transaction, id, {{AlertEvent::kReport, shown.append(trimmed(plainText(text)))}});
  transaction.commit();
}

}  // namespace bg
