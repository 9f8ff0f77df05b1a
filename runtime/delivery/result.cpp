#include "runtime/delivery/result.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "runtime/delivery/message.hpp"
#include "store/base/error.hpp"
#include "store/base/file.hpp"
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

}  // namespace

std::optional<StoredResult> readResultFile(const Home& home, std::string_view id) {
  try {
    // Non-blocking, since the task may have put a FIFO there.
    const Fd file = tryOpen(home.result(id), O_RDONLY | O_NONBLOCK);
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

void retrieveResult(Database& database, const Task& task,
                    const std::function<void(const std::string&, bool)>& handOver) {
  const auto none = [&](std::string_view cause) {
    return Error(formatted("Task {} has no result: {}", task.id, cause));
  };
  if (task.status() != Status::Completed) {
    throw none(formatted("it {} ({})", task.status() == Status::Killed ? "was killed" : "failed",
                         visible(failureOf(task))));
  }
  const std::optional<StoredResult> result = findResult(database, task.id);
  if (!result) throw none("it wrote nothing to $BG_RESULT_FILE. Its output is in bg-logs");
  if (result->refusal) throw none("the result was refused: " + *result->refusal);

  const bool first = !result->retrieved && commitRetrieved(database, task.id, true);
  try {
    handOver(result->content, first);
  } catch (...) {
    if (first) commitRetrieved(database, task.id, false);
    throw;
  }
}

std::string resultCopyPath(const Home& home, std::string_view id) {
  return home.result(id) + "-copy";
}

std::string saveResultCopy(const Home& home, std::string_view id, std::string_view content) {
  usePrivateUmask();
  std::string path = resultCopyPath(home, id);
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
