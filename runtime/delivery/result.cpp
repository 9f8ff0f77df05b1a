#include "runtime/delivery/result.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "runtime/delivery/message.hpp"
#include "store/base/error.hpp"
#include "store/base/file.hpp"
#include "store/base/removal.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

constexpr size_t kMaxResultBytes = size_t{16} * 1024 * 1024;

bool commitRetrieved(Database& database, std::string_view id, bool retrieved) {
  try {
    Transaction transaction(database, Transaction::Durability::Synced, 2s);
    const bool changed = setRetrieved(transaction, id, retrieved);
    transaction.commit();
    return changed;
  } catch (const StoreError&) {
    return false;  // A locked or full store still gives its result, and a later retrieval is the
                   // first.
  }
}

Error noResultError(std::string_view subject, std::string_view cause) {
  return Error(formatted("{} has no result: {}", subject, cause));
}

void handOverStored(Database& database, std::string_view id, std::string_view subject,
                    std::string_view whyNone, const ResultTaker& handOver) {
  const std::optional<StoredResult> result = findResult(database, id);
  if (!result) throw noResultError(subject, whyNone);
  if (result->refusal) throw noResultError(subject, "the result was refused: " + *result->refusal);

  const bool first = !result->retrieved && commitRetrieved(database, id, true);
  try {
    handOver(result->content, first);
  } catch (...) {
    if (first) commitRetrieved(database, id, false);
    throw;
  }
}

std::string failureCause(Status status, std::string_view error) {
  return formatted("it {} ({})", status == Status::Killed ? "was killed" : "failed",
                   visible(error));
}

constexpr std::string_view kWroteNoResult =
    "it wrote nothing to $BG_RESULT_FILE. Its output is in bg-logs";

std::string resultCopyPath(const Home& home, std::string_view id) {
  return home.result(id) + "-copy";
}

std::string itemCopiesFolder(const Home& home, std::string_view id) {
  return home.result(id) + "-copies";
}

}  // namespace

std::optional<StoredResult> readResultFile(const std::string& path) {
  try {
    // Non-blocking, since the task may have put a FIFO there.
    const Fd file = tryOpen(path, O_RDONLY | O_NONBLOCK);
    if (!file && errno == ENOENT) return std::nullopt;
    struct stat facts {};
    if (!file || fstat(file.get(), &facts) != 0) throw SystemError("open", "$BG_RESULT_FILE");
    if (!S_ISREG(facts.st_mode)) throw Error("$BG_RESULT_FILE is not a regular file");
    std::string content = readAll(file.get(), "$BG_RESULT_FILE", kMaxResultBytes + 1);
    if (content.size() > kMaxResultBytes) {
      throw Error(formatted("it has {} bytes, and the limit is 16 MiB", facts.st_size));
    }
    return StoredResult{.content = std::move(content)};
  } catch (const Error& error) {
    return StoredResult{.refusal = error.what()};
  }
}

void retrieveResult(Database& database, const Task& task, const ResultTaker& handOver) {
  const std::string subject = "Task " + task.id;
  const std::string_view ofBatch = "it is a batch, whose items each have their own. Name an item";
  if (task.status() != Status::Completed)
    throw noResultError(subject, failureCause(task.status(), failureOf(task)));
  handOverStored(database, task.id, subject, task.itemsJson ? ofBatch : kWroteNoResult, handOver);
}

void retrieveResult(Database& database, const Item& item, const ResultTaker& handOver) {
  const std::string subject = formatted("Item {} of {}", item.number, item.batch);
  if (!item.status) throw noResultError(subject, "it never started");
  if (item.status != Status::Completed)
    throw noResultError(subject, failureCause(*item.status, item.error.value_or("")));
  handOverStored(database, itemResultId(item.batch, item.number), subject, kWroteNoResult,
                 handOver);
}

void removeResultCopies(const Home& home, std::string_view id) {
  removeWhatever(resultCopyPath(home, id));
  removeWhatever(itemCopiesFolder(home, id));
}

std::string saveResultCopy(const Home& home, std::string_view id, std::optional<int64_t> item,
                           std::string_view content) {
  usePrivateUmask();
  if (item) makeFolder(itemCopiesFolder(home, id));
  std::string path =
      item ? formatted("{}/{}", itemCopiesFolder(home, id), *item) : resultCopyPath(home, id);
  // Renamed into place, since someone may be reading an earlier copy.
  const std::string draft = formatted("{}.{}", path, getpid());
  try {
    writeAll(openFile(draft, O_WRONLY | O_CREAT | O_TRUNC).get(), content, path);
    if (rename(draft.c_str(), path.c_str()) != 0) throw SystemError("write", path);
  } catch (const Error&) {
    unlink(draft.c_str());
    throw;
  }
  return path;
}

}  // namespace bg
