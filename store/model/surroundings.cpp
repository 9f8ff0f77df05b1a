#include "store/model/surroundings.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "store/base/error.hpp"
#include "store/base/fields.hpp"
#include "store/base/file.hpp"

namespace bg {
namespace {

void syncPath(const std::string& path) {
  if (fsync(openFile(path, O_RDONLY).get()) != 0) throw SystemError("sync", path);
}

void unlinkForGood(const std::string& path) {
  if (unlink(path.c_str()) == 0) fsync(tryOpen(parentOf(path), O_RDONLY).get());
}

/// An input is a link to the copy that its launcher or editor made, and a crash leaves both names.
void unlinkCopiesOfInput(const Home& home, std::string_view id) {
  struct stat input {};
  if (stat(home.input(id).c_str(), &input) != 0 || input.st_nlink == 1) return;
  for (const std::string& name : listDirectory(home.outputs())) {
    if (!name.ends_with('~')) continue;
    const std::string path = home.outputs() + '/' + name;
    struct stat copy {};
    if (stat(path.c_str(), &copy) == 0 && copy.st_ino == input.st_ino) unlink(path.c_str());
  }
}

}  // namespace

void keepSurroundings(const Home& home, std::string_view id, const Surroundings& surroundings) {
  makeFolder(home.durables());
  // In place: no row says that the task is durable until this has returned.
  const std::string path = home.surroundings(id);
  writeAll(openFile(path, O_WRONLY | O_CREAT | O_TRUNC).get(), encodeFields(surroundings), path);
  syncPath(path);
  syncPath(home.durables());
  syncInput(home, id);
}

void syncInput(const Home& home, std::string_view id) {
  if (access(home.input(id).c_str(), F_OK) != 0) return;
  syncPath(home.input(id));
  syncPath(home.outputs());
}

std::optional<Surroundings> loadSurroundings(const Home& home, std::string_view id) {
  const std::string path = home.surroundings(id);
  const Fd file = tryOpen(path, O_RDONLY);
  if (!file && errno == ENOENT) return std::nullopt;
  if (!file) throw SystemError("open", path);
  return decodeFields<Surroundings>(readAll(file.get(), path));
}

void forgetSurroundings(const Home& home, std::string_view id) {
  // This one first: a task must not be revived without its input.
  unlinkForGood(home.surroundings(id));
  unlinkCopiesOfInput(home, id);
  // An empty one holds no secret, and lets the task run again.
  struct stat input {};
  if (stat(home.input(id).c_str(), &input) == 0 && input.st_size > 0) unlinkForGood(home.input(id));
}

TaskIds idsWithSurroundings(const Home& home) {
  TaskIds ids = listDirectory(home.durables());
  std::erase_if(ids, [](const std::string& name) { return !isTaskId(name); });
  return ids;
}

}  // namespace bg
