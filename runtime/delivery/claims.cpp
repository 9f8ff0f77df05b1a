#include "runtime/delivery/claims.hpp"

#include "store/base/error.hpp"

namespace bg {
namespace {

// The bytes of alerts come after those of IDs and of end orders.
constexpr int64_t kFirstAlertByte = int64_t{3} << 61;
constexpr int64_t kAlertsOfTask = int64_t{1} << 28;

/// The alert with the number 0 stands for all of its task's.
bool setLock(const Fd& file, std::string_view key, short type) {
  const std::optional<AlertKey> alert = AlertKey::parse(key);
  struct flock bytes {};
  bytes.l_type = type;
  bytes.l_start = std::stoll(std::string(key.substr(1, 8)), nullptr, 16);
  if (alert) bytes.l_start = kFirstAlertByte + bytes.l_start * kAlertsOfTask + alert->number;
  bytes.l_len = alert && alert->number == 0 ? kAlertsOfTask : 1;
  return fcntl(file.get(), F_SETLK, &bytes) == 0;
}

/// Past the bytes of the IDs, each owner has as many for its end orders.
struct flock runLock(std::string_view owner, int64_t first, int64_t last, short type) {
  constexpr size_t kOwnerPlaces = size_t{1} << 30;
  const auto place = static_cast<int64_t>(std::hash<std::string_view>()(owner) % kOwnerPlaces) + 1;
  struct flock run {};
  run.l_type = type;
  run.l_start = (place << 32) + first;
  run.l_len = last - first + 1;
  return run;
}

}  // namespace

bool Claims::take(std::string_view key) {
  return lock(key, F_WRLCK);
}

void Claims::shareAlerts(std::string_view id) {
  lock(AlertKey{std::string(id)}.text(), F_RDLCK);
}

void Claims::share(std::string_view id) {
  lock(id, F_RDLCK);
}

bool Claims::lock(std::string_view id, short type) {
  if (!file_) file_ = openFile(path_, O_RDWR | O_CREAT);
  if (setLock(file_, id, type)) return true;
  if (errno != EAGAIN && errno != EACCES) throw SystemError("lock", path_);
  return false;
}

void Claims::holdRun(std::string_view owner, int64_t first, int64_t last) {
  // Shared, since two runs may overlap where nothing is pending.
  struct flock run = runLock(owner, first, last, F_RDLCK);
  if (fcntl(file_.get(), F_SETLK, &run) != 0) throw SystemError("lock", path_);
}

bool Claims::inOthersRun(std::string_view owner, int64_t endOrder) const {
  struct flock run = runLock(owner, endOrder, endOrder, F_WRLCK);
  return fcntl(file_.get(), F_GETLK, &run) == 0 && run.l_type != F_UNLCK;
}

void Claims::release(std::string_view key) {
  if (file_) setLock(file_, key, F_UNLCK);
}

}  // namespace bg
