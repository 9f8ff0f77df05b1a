#include "runtime/batch/item_results.hpp"

#include <sys/stat.h>

#include "runtime/delivery/result.hpp"
#include "runtime/output/warning_log.hpp"
#include "store/base/error.hpp"
#include "store/base/removal.hpp"

namespace bg {

std::string itemResultPath(const Home& home, std::string_view batch, int64_t number) {
  return home.itemResults(batch) + '/' + std::to_string(number);
}

ItemResults::ItemResults(Home home, std::string batch)
    : home_(std::move(home)), batch_(std::move(batch)) {
  const std::string folder = home_.itemResults(batch_);
  removeWhatever(folder);
  // On a full disk the items still run, and one that writes a result hears that it cannot.
  if (mkdir(folder.c_str(), 0700) != 0)
    logWarning(home_, batch_, SystemError("create", folder).what());
}

ItemResults::~ItemResults() {
  removeWhatever(home_.itemResults(batch_));
}

void ItemResults::take(const Item& item) {
  const std::string path = itemResultPath(home_, batch_, item.number);
  std::optional<StoredResult> result = readResultFile(path);
  if (!result) return;
  removeWhatever(path);
  if (item.status == Status::Completed) taken_[item.number] = std::move(*result);
}

void ItemResults::record(Transaction& transaction) const {
  for (const auto& [number, result] : taken_)
    insertResult(transaction, itemResultId(batch_, number), result);
}

void ItemResults::refuseAll(const std::string& cause) {
  for (auto& [number, result] : taken_) {
    if (!result.refusal) result = {.refusal = cause};
  }
}

}  // namespace bg
