#include "runtime/output/labels.hpp"
#include "store/base/error.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <span>

namespace bg {
namespace {

struct LabelRecord {
  int64_t offset = 0;
  Label label;
};

constexpr int64_t kRecordBytes = sizeof(LabelRecord);

std::span<LabelRecord> readRecords(const Fd& file, int64_t first, std::span<LabelRecord> into) {
  const ssize_t count = pread(file.get(), into.data(), into.size_bytes(), first * kRecordBytes);
  return into.first(static_cast<size_t>(std::max<ssize_t>(count, 0) / kRecordBytes));
}

/// The index of the record that covers `offset`. Forgotten records read as zeros, and so sort
/// first.
int64_t recordAt(const Fd& file, int64_t offset) {
  struct stat facts {};
  fstat(file.get(), &facts);
  int64_t low = 0;
  for (int64_t high = facts.st_size / kRecordBytes; high - low > 1;) {
    const int64_t middle = (low + high) / 2;
    LabelRecord record;
    readRecords(file, middle, {&record, 1});
    (record.offset <= offset ? low : high) = middle;
  }
  return low;
}

}  // namespace

LabelWriter::LabelWriter(const Home& home, std::string_view id, int64_t written)
    : file_(openFile(home.labels(id), O_RDWR | O_CREAT)),
      count_(written == 0 ? 0 : recordAt(file_, written - 1) + 1) {
  // A power cut can leave labels whose bytes were lost.
  if (ftruncate(file_.get(), count_ * kRecordBytes) != 0)
    throw SystemError("write", home.labels(id));
}

bool LabelWriter::mark(int64_t offset, Label label) {
  if (label == current_) return true;
  const LabelRecord record{offset, label};
  if (pwrite(file_.get(), &record, kRecordBytes, count_ * kRecordBytes) != kRecordBytes)
    return false;
  ++count_;
  current_ = label;
  return true;
}

void LabelWriter::forgetBefore(int64_t offset) {
  fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
            recordAt(file_, offset) * kRecordBytes);
}

LabelReader::LabelReader(const Home& home, std::string_view id)
    : file_(tryOpen(home.labels(id), O_RDONLY)) {}

void LabelReader::forEachPiece(int64_t from, int64_t to,
                               const std::function<void(Label, int64_t, int64_t)>& visit) const {
  if (from >= to) return;
  Label label;
  std::array<LabelRecord, 64> buffer;
  int64_t next = recordAt(file_, from);
  for (std::span<LabelRecord> records; !(records = readRecords(file_, next, buffer)).empty();
       next += std::ssize(records)) {
    for (const LabelRecord& record : records) {
      if (record.offset >= to) return visit(label, from, to);
      if (record.offset > from) visit(label, std::exchange(from, record.offset), record.offset);
      label = record.label;
    }
  }
  visit(label, from, to);
}

}  // namespace bg
