#include "runtime/upkeep/size_limit.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "runtime/output/hold.hpp"
#include "runtime/output/marks.hpp"
#include "runtime/output/reader.hpp"
#include "store/base/error.hpp"
#include "store/tables/deletion.hpp"

namespace bg {
namespace {

/// Zero for a file that is gone.
int64_t sizeOnDisk(const std::string& path) {
  constexpr int64_t kBlock = 512;
  struct stat facts {};
  if (lstat(path.c_str(), &facts) != 0) return 0;
  // Only a plain file can have holes.
  return std::max<int64_t>(facts.st_blocks * kBlock, S_ISREG(facts.st_mode) ? 0 : facts.st_size);
}

int64_t inodeAt(const std::string& path) {
  struct stat facts {};
  if (stat(path.c_str(), &facts) != 0) throw SystemError("look at", path);
  return static_cast<int64_t>(facts.st_ino);
}

/// As rotation does it, so that a reader who has the old file open reads on.
void rotateAllAway(const Home& home, const std::string& id, const OutputFile& output) {
  const std::string empty = home.scratch(id);
  openFile(empty, O_WRONLY | O_CREAT | O_TRUNC);
  const OutputStart start{inodeAt(empty), output.end()};
  if (!publishOutputStart(home, id, start, {inodeAt(home.output(id)), output.begin()}) ||
      rename(empty.c_str(), home.output(id).c_str()) != 0) {
    throw SystemError("drop the output", home.output(id));
  }
  // The old file's inode is free now, and a copy of the store could be given it.
  publishOutputStart(home, id, start, start);
  if (access(home.times(id).c_str(), F_OK) == 0)
    MarkWriter(home.times(id), output.end()).forgetBefore(output.end());
}

}  // namespace

int64_t storeSize(const Home& home) {
  int64_t total = sizeOnDisk(home.root());
  std::error_code failure;
  for (std::filesystem::recursive_directory_iterator entry(home.root(), failure), end; entry != end;
       entry.increment(failure))
    total += sizeOnDisk(entry->path());
  if (failure && failure.value() != ENOENT)
    throw SystemError("measure", home.root(), failure.value());
  return total;
}

int64_t outputSize(const Home& home, const std::string& id) {
  return sizeOnDisk(home.output(id)) + sizeOnDisk(home.times(id));
}

DroppedOutputs dropOutputs(Database& database, const TaskIds& candidates, int64_t excess,
                           bool dryRun) {
  const Home& home = database.home();
  DroppedOutputs dropped;
  for (const std::string& id : candidates) {
    if (dropped.bytes >= excess) break;
    const std::optional<OutputFile> output = OutputFile::open(home, id);
    if (!output || output->begin() == output->end() || isHeldBefore(home, id, output->end()))
      continue;
    dropped.bytes += outputSize(home, id);
    if (!dryRun) {
      rotateAllAway(home, id, *output);
      dropped.bytes -= outputSize(home, id);
    }
    dropped.ids.push_back(id);
  }
  // Last, when the files have made room. Readers go by the files, so a crash here misleads none.
  if (!dryRun && !dropped.ids.empty()) recordDroppedOutputs(database, dropped.ids);
  return dropped;
}

}  // namespace bg
