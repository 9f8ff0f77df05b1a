#include "runtime/output/marks.hpp"

#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <span>
#include <tuple>

#include "store/base/error.hpp"

namespace bg {
namespace {

constexpr int64_t kMarkBytes = sizeof(Mark);

std::span<Mark> readMarks(const Fd& file, int64_t first, std::span<Mark> into) {
  const ssize_t count = pread(file.get(), into.data(), into.size_bytes(), first * kMarkBytes);
  return into.first(static_cast<size_t>(std::max<ssize_t>(count, 0) / kMarkBytes));
}

std::optional<Mark> readMark(const Fd& file, int64_t index) {
  Mark mark;
  return readMarks(file, index, {&mark, 1}).empty() ? std::nullopt : std::optional(mark);
}

/// How many marks have `key` below `limit`. Forgotten ones read as zeros, and so sort first.
int64_t countBelow(const Fd& file, int64_t Mark::*key, int64_t limit) {
  struct stat facts {};
  fstat(file.get(), &facts);
  int64_t low = 0;
  for (int64_t high = facts.st_size / kMarkBytes; low < high;) {
    const int64_t middle = (low + high) / 2;
    if (readMark(file, middle).value_or(Mark{}).*key < limit) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/// The index of the mark that covers `offset`, or of the first.
int64_t indexAt(const Fd& file, int64_t offset) {
  return std::max<int64_t>(0, countBelow(file, &Mark::offset, offset + 1) - 1);
}

/// A mark that was added after the count may not be what was looked for.
std::optional<Mark> firstNotBelow(const Fd& file, int64_t Mark::*key, int64_t limit) {
  const std::optional<Mark> mark = readMark(file, countBelow(file, key, limit));
  return mark && (*mark).*key >= limit ? mark : std::nullopt;
}

void forEachPieceOf(const Fd& file, int64_t from, int64_t to,
                    const std::function<void(int64_t, int64_t, int64_t)>& visit) {
  if (from >= to) return;
  int64_t value = 0;
  std::array<Mark, 64> buffer;
  int64_t next = indexAt(file, from);
  for (std::span<Mark> marks; !(marks = readMarks(file, next, buffer)).empty();
       next += std::ssize(marks)) {
    for (const Mark& mark : marks) {
      if (mark.offset >= to) return visit(value, from, to);
      if (mark.offset > from) {
        visit(value, from, mark.offset);
        from = mark.offset;
      }
      value = mark.value;
    }
  }
  visit(value, from, to);
}

}  // namespace

MarkWriter::MarkWriter(const std::string& path, int64_t written)
    : file_(openFile(path, O_RDWR | O_CREAT)),
      count_(countBelow(file_, &Mark::offset, written + 1)) {
  // A power cut can leave marks whose bytes were lost.
  if (ftruncate(file_.get(), count_ * kMarkBytes) != 0) throw SystemError("write", path);
}

bool MarkWriter::add(Mark mark) {
  if (mark.value == current_) return true;
  if (pwrite(file_.get(), &mark, kMarkBytes, count_ * kMarkBytes) != kMarkBytes) return false;
  ++count_;
  current_ = mark.value;
  return true;
}

void MarkWriter::forgetBefore(int64_t offset) {
  if (flock(file_.get(), LOCK_EX | LOCK_NB) != 0) return;
  punchOutFirst(indexAt(file_, offset));
  flock(file_.get(), LOCK_UN);
}

void MarkWriter::foldBefore(int64_t offset, int64_t value) {
  const int64_t kept = indexAt(file_, offset);
  if (kept < 2 || flock(file_.get(), LOCK_EX | LOCK_NB) != 0) return;
  const int64_t end = readMark(file_, kept).value_or(Mark{}).offset;
  Mark folded{end, value};
  forEachPieceOf(file_, 0, end, [&](int64_t each, int64_t from, int64_t to) {
    if (each == value) folded.offset -= to - from;
  });
  // The holes read as marks of 0 from the first byte on.
  if (punchOutFirst(kept - 1))
    std::ignore = pwrite(file_.get(), &folded, kMarkBytes, (kept - 1) * kMarkBytes);
  flock(file_.get(), LOCK_UN);
}

bool MarkWriter::punchOutFirst(int64_t count) {
  return fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
                   count * kMarkBytes) == 0;
}

MarkReader::MarkReader(const std::string& path) : file_(tryOpen(path, O_RDONLY)) {
  if (file_) TEMP_FAILURE_RETRY(flock(file_.get(), LOCK_SH));
}

std::optional<Mark> MarkReader::firstReaching(int64_t value) const {
  return file_ ? firstNotBelow(file_, &Mark::value, value) : std::nullopt;
}

std::optional<Mark> MarkReader::firstFrom(int64_t offset) const {
  return file_ ? firstNotBelow(file_, &Mark::offset, offset) : std::nullopt;
}

void MarkReader::forEachPiece(int64_t from, int64_t to,
                              const std::function<void(int64_t, int64_t, int64_t)>& visit) const {
  forEachPieceOf(file_, from, to, visit);
}

}  // namespace bg
