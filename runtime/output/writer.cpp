#include "runtime/output/writer.hpp"

#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include <limits>

#include "runtime/output/reader.hpp"
#include "runtime/output/warning_log.hpp"
#include "store/base/error.hpp"

namespace bg {
namespace {

int64_t inodeOf(const Fd& file) {
  struct stat facts {};
  fstat(file.get(), &facts);
  return static_cast<int64_t>(facts.st_ino);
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
  cap_ = recipe.limitOutput ? recipe.maxOutput : std::numeric_limits<int64_t>::max();
  rotates_ = recipe.rotate;
  if ((recipe.split || recipe.batch) && !labels_) labels_.emplace(home_, id_, counts_.written);
}

void OutputWriter::touch() const {
  futimens(file_.get(), nullptr);
}

bool OutputWriter::markLabel() {
  if (!labels_ || labels_->mark(counts_.written, label_)) return true;
  noteFailure();
  return false;
}

void OutputWriter::append(std::string_view bytes) {
  if (!markLabel()) return counts_.addUnsaved(std::ssize(bytes));
  noticeTruncation();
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
    if (room() == 0 && rotates_) rotate();
    const std::string_view fitting = bytes.substr(0, static_cast<size_t>(room()));
    const size_t saved = writeFully(file_.get(), fitting);
    counts_.written += static_cast<int64_t>(saved);
    bytes.remove_prefix(saved);
    if (fitting.empty() && !rotates_) {
      capPassed_ = true;
      break;
    }
    if (fitting.empty() || saved < fitting.size()) {
      noteFailure();
      break;
    }
  }
  counts_.addUnsaved(std::ssize(bytes));
}

size_t OutputWriter::appendFromPipe(int pipe, size_t count) {
  if (!markLabel()) return count;
  noticeTruncation();
  const ssize_t saved =
      splice(pipe, nullptr, file_.get(), nullptr, std::min(count, static_cast<size_t>(room())), 0);
  if (saved <= 0) return count;
  counts_.written += saved;
  return count - static_cast<size_t>(saved);
}

void OutputWriter::noticeTruncation() {
  // Someone has emptied the file to free space. Writing on would leave a hole that reads as NULs.
  struct stat facts {};
  if (fstat(file_.get(), &facts) == 0 && facts.st_size < counts_.written - counts_.rotated()) {
    replaceWithNewest(0);
  }
}

void OutputWriter::rotate() {
  // Keeping half means that each byte is copied about once. If the disk has no room for that copy,
  // dropping all the old output still lets the newest be kept.
  if (!replaceWithNewest(cap_ / 2)) replaceWithNewest(0);
}

bool OutputWriter::replaceWithNewest(int64_t keep) {
  const std::string scratch = home_.scratch(id_);
  Fd next = tryOpen(scratch, O_RDWR | O_CREAT | O_TRUNC);
  if (!next) return false;
  off_t position = cap_ - keep;
  while (position < cap_ &&
         sendfile(next.get(), file_.get(), &position, static_cast<size_t>(cap_ - position)) > 0) {
  }
  const int64_t start = counts_.written - keep;
  if (position < cap_ ||
      !publishOutputStart(home_, id_, {inodeOf(next), start},
                          {inodeOf(file_), counts_.rotated()}) ||
      rename(scratch.c_str(), home_.output(id_).c_str()) != 0) {
    const int cause = errno;
    unlink(scratch.c_str());
    errno = cause;
    return false;
  }
  file_ = std::move(next);
  // One generation late, for readers of the file that was just replaced.
  if (labels_) labels_->forgetBefore(counts_.rotated());
  counts_.setRotated(start);
  return true;
}

void OutputWriter::noteFailure() {
  if (std::exchange(failureLogged_, true)) return;
  logWarning(home_, id_, SystemError("save", "output").what());
}

}  // namespace bg
