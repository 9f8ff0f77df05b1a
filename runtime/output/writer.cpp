#include "runtime/output/writer.hpp"

#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include <linux/magic.h>
#include <sys/vfs.h>
#include <limits>

#include "runtime/output/hold.hpp"
#include "runtime/output/reader.hpp"
#include "runtime/output/warning_log.hpp"
#include "store/base/error.hpp"
#include "store/model/disk.hpp"

namespace bg {
namespace {

int64_t inodeOf(const Fd& file) {
  struct stat facts {};
  fstat(file.get(), &facts);
  return static_cast<int64_t>(facts.st_ino);
}

/// ext4 accounts for a write block by block, and takes a fifth less time if a large one has its
/// blocks already. Elsewhere this would gain nothing, or turn compression off.
void allocateForWrite(const Fd& file, int64_t offset, int64_t count) {
  constexpr int64_t kLargeWrite = int64_t{128} << 10;
  struct statfs system {};
  if (count >= kLargeWrite && fstatfs(file.get(), &system) == 0 &&
      system.f_type == EXT4_SUPER_MAGIC)
    fallocate(file.get(), FALLOC_FL_KEEP_SIZE, offset, count);
}

}  // namespace

OutputWriter::OutputWriter(const Home& home, std::string id, const Recipe& recipe, File file,
                           int64_t unsavedBefore)
    : home_(home),
      id_(std::move(id)),
      file_(openFile(home.output(id_),
                     file == File::New ? O_RDWR | O_CREAT | O_EXCL : O_RDWR | O_CREAT)) {
  if (file == File::Existing) {
    const OutputFile earlier = OutputFile::require(home, id_);
    counts_.written = earlier.end();
    counts_.setRotated(earlier.begin());
    counts_.addUnsaved(unsavedBefore);
    lseek(file_.get(), 0, SEEK_END);
  }
  configure(recipe);
}

void OutputWriter::configure(const Recipe& recipe) {
  cap_ = recipe.outputCap().value_or(std::numeric_limits<int64_t>::max());
  ofBatch_ = recipe.batch;
  rotates_ = recipe.rotate;
  if ((recipe.split || recipe.batch) && !labels_) {
    labels_.emplace(home_.labels(id_), counts_.written);
  }
  if (recipe.timestamps && !times_) times_.emplace(home_.times(id_), counts_.written);
}

void OutputWriter::beginAttempt(int number) {
  if (number < 2) return;
  try {
    if (!attempts_) attempts_.emplace(home_.attempts(id_), counts_.written);
    if (!attempts_->add({counts_.written, number})) throw SystemError("write", home_.attempts(id_));
  } catch (const SystemError& error) {
    logWarning(home_, id_, error.what());
  }
  touch();
}

void OutputWriter::touch() const {
  futimens(file_.get(), nullptr);
}

bool OutputWriter::leavesHeadroom() {
  constexpr int64_t kBytesBetweenLooks = int64_t{64} << 10;
  if (counts_.written - lastLookAtDisk_ < kBytesBetweenLooks) return true;
  if (successor_.file && diskIsFull(home_)) {
    dropSuccessor();
    preparesRotation_ = false;
  }
  if (diskIsFull(home_)) {
    errno = ENOSPC;
    noteFailure();
    return false;
  }
  lastLookAtDisk_ = counts_.written;
  return true;
}

bool OutputWriter::addMarks() {
  // A wrong time does less harm than lost output, and a wrong label more.
  if (times_ && !times_->add({counts_.written, unixMillis()})) noteFailure();
  if (!labels_ || labels_->add({counts_.written, label_.packed()})) return true;
  noteFailure();
  return false;
}

void OutputWriter::append(std::string_view bytes) {
  if (watcher_) watcher_(label_, bytes);
  if (!leavesHeadroom() || !addMarks()) return counts_.addUnsaved(std::ssize(bytes));
  noticeMeddling();
  prepareRotation();
  if (rotates_ && std::ssize(bytes) > room() && readerIsInTheWay(std::ssize(bytes))) {
    if (!save(bytes, std::ssize(bytes))) noteFailure();
    return counts_.addUnsaved(std::ssize(bytes));
  }
  // What would be rotated away at once is not written at all, which keeps a tiny cap quick.
  if (const int64_t excess = std::ssize(bytes) - cap_; rotates_ && excess > 0) {
    counts_.written += excess;
    if (replaceWithNewest(0)) {
      bytes.remove_prefix(static_cast<size_t>(excess));
    } else {
      counts_.written -= excess;
    }
  }
  while (!bytes.empty()) {
    if (room() <= 0 && rotates_) rotate();
    if (room() <= 0 && !rotates_) {
      capPassed_ = true;
      break;
    }
    if (room() <= 0 || !save(bytes, room())) {
      noteFailure();
      break;
    }
  }
  counts_.addUnsaved(std::ssize(bytes));
}

/// Takes up to `most` from the front of `bytes`. False if the file took less.
bool OutputWriter::save(std::string_view& bytes, int64_t most) {
  const std::string_view fitting = bytes.substr(0, static_cast<size_t>(most));
  const size_t saved = writeFully(file_.get(), fitting);
  counts_.written += static_cast<int64_t>(saved);
  bytes.remove_prefix(saved);
  return saved == fitting.size();
}

bool OutputWriter::readerIsInTheWay(int64_t coming) const {
  return isHeldBefore(home_, id_, counts_.written + coming - cap_ / 2);
}

bool OutputWriter::shedExcess() {
  if (room() >= 0 || !rotates_) return true;
  if (readerIsInTheWay(0)) return false;
  rotate();
  return true;
}

size_t OutputWriter::appendFromPipe(int pipe, size_t count) {
  if (watcher_ || room() <= 0 || !leavesHeadroom() || !addMarks()) return count;
  noticeMeddling();
  prepareRotation();
  const size_t fitting = std::min(count, static_cast<size_t>(room()));
  allocateForWrite(file_, size(), static_cast<int64_t>(fitting));
  const ssize_t saved = splice(pipe, nullptr, file_.get(), nullptr, fitting, 0);
  if (saved <= 0) return count;
  counts_.written += saved;
  return count - static_cast<size_t>(saved);
}

void OutputWriter::noticeMeddling() {
  struct stat ours {};
  if (fstat(file_.get(), &ours) != 0) return;
  if (ours.st_size < size()) {
    // Someone has emptied the file to free space. Writing on would leave a hole that reads as NULs.
    replaceWithNewest(0);
    return;
  }
  // Looking up the path for every piece would slow a flood.
  if (now() < nextLookAtPath_) return;
  nextLookAtPath_ = now() + 1ms;
  struct stat named {};
  stat(home_.output(id_).c_str(), &named);
  // Without the lifeline, it is the whole store that has gone.
  if (named.st_ino == ours.st_ino || access(home_.lifeline(id_).c_str(), F_OK) != 0) return;
  // Who moves or deletes a log is done with its bytes. Who puts an edited copy there is not.
  const Fd previous(fcntl(file_.get(), F_DUPFD_CLOEXEC, 0));
  if (!replaceWithNewest(named.st_size > 0 ? size() : 0)) return;
  futimens(previous.get(), nullptr);  // Followers are still watching that one.
  logWarning(home_, id_, "Its output file was moved, deleted or replaced, and has been made anew");
}

void OutputWriter::prepareRotation() {
  // The newer half is copied bit by bit while the last eighth is written, so that the supervisor's
  // loop never stands still for all of it.
  constexpr int64_t kQuickToCopy = int64_t{8} << 20;
  if (!rotates_ || !preparesRotation_ || cap_ < kQuickToCopy || room() >= cap_ / 8 || room() < 0)
    return;
  const int64_t from = cap_ - cap_ / 2;
  const int64_t to = cap_ - 4 * room();
  if (successor_.file && to - successor_.to < kQuickToCopy / 8) return;
  preparesRotation_ = copyToSuccessor(from, to);
  // Some file systems start all of this in the rename.
  if (preparesRotation_) sync_file_range(successor_.file.get(), 0, 0, SYNC_FILE_RANGE_WRITE);
}

void OutputWriter::rotate() {
  // Keeping half means that each byte is copied about once. If the disk has no room for that copy,
  // dropping all the old output still lets the newest be kept.
  if (!replaceWithNewest(cap_ / 2) && !isHeldBefore(home_, id_, counts_.written))
    replaceWithNewest(0);
}

bool OutputWriter::copyToSuccessor(int64_t from, int64_t to) {
  if (!successor_.file || successor_.from != from) {
    successor_ = {tryOpen(home_.scratch(id_), O_RDWR | O_CREAT | O_TRUNC), from, from};
  }
  off_t position = successor_.to;
  while (successor_.file && position < to &&
         sendfile(successor_.file.get(), file_.get(), &position,
                  static_cast<size_t>(to - position)) > 0) {
  }
  successor_.to = position;
  if (successor_.file && position >= to) return true;
  dropSuccessor();
  return false;
}

void OutputWriter::dropSuccessor() {
  const int cause = errno;
  successor_ = {};
  unlink(home_.scratch(id_).c_str());
  errno = cause;
}

bool OutputWriter::replaceWithNewest(int64_t keep) {
  if (keep == 0) successor_ = {};
  if (!copyToSuccessor(size() - keep, size())) return false;
  const OutputStart next{inodeOf(successor_.file), counts_.written - keep};
  if (!publishOutputStart(home_, id_, next, {inodeOf(file_), counts_.rotated()}) ||
      rename(home_.scratch(id_).c_str(), home_.output(id_).c_str()) != 0) {
    dropSuccessor();
    return false;
  }
  // The old file's inode is about to be free, and a copy of the store could be given it.
  publishOutputStart(home_, id_, next, next);
  file_ = std::exchange(successor_, {}).file;
  preparesRotation_ = true;
  // One generation late, for readers of the file that was just replaced.
  // A batch keeps its labels, which alone tell how much each item has lost.
  if (labels_ && !ofBatch_)
    labels_->foldBefore(counts_.rotated(), Label{.stream = Stream::Err}.packed());
  if (times_) times_->forgetBefore(counts_.rotated());
  counts_.setRotated(next.offset);
  return true;
}

void OutputWriter::noteFailure() {
  if (std::exchange(failureLogged_, true)) return;
  logWarning(home_, id_, SystemError("save", "output").what());
}

}  // namespace bg
