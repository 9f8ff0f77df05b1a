#include "runtime/output/reader.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "store/base/error.hpp"
#include "store/base/strings.hpp"

namespace bg {
namespace {

/// Nothing if the file has since been rotated away.
std::optional<int64_t> startOf(ino_t inode, const Home& home, std::string_view id) {
  const std::string link = tryReadLink(home.outputStart(id)).value_or("");
  const std::vector<std::string_view> numbers = split(link, ' ');
  if (numbers.size() != 4) return 0;
  if (toInteger(numbers[2]) == static_cast<int64_t>(inode)) return toInteger(numbers[3]);
  // A store that was copied has new inodes, and its file is the newest.
  struct stat current {};
  if (toInteger(numbers[0]) == static_cast<int64_t>(inode) ||
      (stat(home.output(id).c_str(), &current) == 0 && current.st_ino == inode)) {
    return toInteger(numbers[1]).value_or(0);
  }
  return std::nullopt;
}

}  // namespace

bool publishOutputStart(const Home& home, std::string_view id, OutputStart next,
                        OutputStart current) {
  const std::string target =
      formatted("{} {} {} {}", next.inode, next.offset, current.inode, current.offset);
  const std::string path = home.outputStart(id);
  const std::string staged = path + "~";
  unlink(staged.c_str());
  return symlink(target.c_str(), staged.c_str()) == 0 && rename(staged.c_str(), path.c_str()) == 0;
}

std::optional<OutputFile> OutputFile::open(const Home& home, std::string_view id) {
  OutputFile output;
  output.path_ = home.output(id);
  while (true) {
    output.file_ = tryOpen(output.path_, O_RDONLY);
    if (!output.file_ && errno == ENOENT) return std::nullopt;
    struct stat facts {};
    if (!output.file_ || fstat(output.file_.get(), &facts) != 0) {
      throw SystemError("open", output.path_);
    }
    if (const std::optional<int64_t> start = startOf(facts.st_ino, home, id)) {
      output.begin_ = *start;
      output.end_ = *start + facts.st_size;
      return output;
    }
  }
}

OutputFile OutputFile::require(const Home& home, std::string_view id) {
  std::optional<OutputFile> output = open(home, id);
  if (!output) throw Error(formatted("Output file does not exist for {}: {}", id, home.output(id)));
  return std::move(*output);
}

OutputFile OutputFile::adopt(Fd file, int64_t size, int64_t begin) {
  OutputFile output;
  output.path_ = "the selected output";
  output.file_ = std::move(file);
  output.begin_ = begin;
  output.end_ = begin + size;
  return output;
}

std::string OutputFile::read(int64_t from, int64_t to) const {
  std::string bytes(static_cast<size_t>(to - from), '\0');
  for (size_t filled = 0; filled < bytes.size();) {
    const ssize_t count = pread(file_.get(), &bytes[filled], bytes.size() - filled,
                                from - begin_ + static_cast<int64_t>(filled));
    if (count < 0) throw SystemError("read", path_);
    if (count == 0) throw Error(formatted("Cannot read {}: it was cut short meanwhile", path_));
    filled += static_cast<size_t>(count);
  }
  return bytes;
}

int64_t OutputFile::startOfLastLines(int64_t count, int64_t floor) const {
  constexpr int64_t kPiece = 8192;
  if (count == 0) return end_;
  // The last byte belongs to the last line, even if it is a newline.
  for (int64_t to = end_ - 1; to > floor; to -= kPiece) {
    const int64_t from = std::max(floor, to - kPiece);
    const std::string piece = read(from, to);
    for (size_t index = piece.size(); index > 0; --index) {
      if (piece[index - 1] == '\n' && --count == 0) return from + static_cast<int64_t>(index);
    }
  }
  return floor;
}

int64_t OutputFile::endOfLines(int64_t count, int64_t from) const {
  int64_t position = from;
  stream(from, end_, [&](std::string_view piece) {
    for (size_t index = 0; index < piece.size() && count > 0; ++index, ++position) {
      if (piece[index] == '\n') --count;
    }
    return count > 0;
  });
  return position;
}

}  // namespace bg
