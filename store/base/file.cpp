#include "store/base/file.hpp"

#include <dirent.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "store/base/error.hpp"

namespace bg {
namespace {

bool retryAfterWaiting(int descriptor, short event) {
  if (errno != EAGAIN) return errno == EINTR;
  pollfd ready{descriptor, event, 0};
  poll(&ready, 1, -1);
  return true;
}

bool readInto(std::string& bytes, int descriptor, size_t limit) {
  constexpr size_t kFirstRead = 512;
  constexpr size_t kLargestRead = 65536;
  while (bytes.size() < limit) {
    const size_t known = bytes.size();
    const size_t wanted = std::min(limit - known, std::clamp(known, kFirstRead, kLargestRead));
    bytes.resize(known + wanted);
    const ssize_t count = read(descriptor, &bytes[known], wanted);
    bytes.resize(known + static_cast<size_t>(std::max<ssize_t>(count, 0)));
    if (count == 0) break;
    if (count < 0 && !retryAfterWaiting(descriptor, POLLIN)) return false;
  }
  return true;
}

}  // namespace

Fd::~Fd() {
  if (descriptor_ < 0) return;
  // Callers read errno after a failed call, by which time a temporary may have been closed.
  const int callersErrno = errno;
  ::close(descriptor_);
  errno = callersErrno;
}

Fd tryOpen(const std::string& path, int flags) {
  return Fd(open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY, 0600));
}

Fd openFile(const std::string& path, int flags) {
  Fd file = tryOpen(path, flags);
  if (!file) throw SystemError((flags & O_CREAT) != 0 ? "create" : "open", path);
  return file;
}

size_t writeFully(int descriptor, std::string_view bytes) {
  size_t written = 0;
  while (written < bytes.size()) {
    const ssize_t count = write(descriptor, &bytes[written], bytes.size() - written);
    if (count >= 0) {
      written += static_cast<size_t>(count);
    } else if (!retryAfterWaiting(descriptor, POLLOUT)) {
      break;
    }
  }
  return written;
}

void writeAll(int descriptor, std::string_view bytes, std::string_view object) {
  if (writeFully(descriptor, bytes) < bytes.size()) throw SystemError("write to", object);
}

std::string readAll(int descriptor, std::string_view object, size_t limit) {
  std::string bytes;
  if (!readInto(bytes, descriptor, limit)) throw SystemError("read", object);
  return bytes;
}

std::optional<std::string> tryReadFile(const std::string& path) {
  const Fd file = tryOpen(path, O_RDONLY);
  std::string bytes;
  if (!file || !readInto(bytes, file.get(), std::string::npos)) return std::nullopt;
  return bytes;
}

std::optional<std::string> tryReadLink(const std::string& path) {
  std::array<char, PATH_MAX> target;
  const ssize_t length = readlink(path.c_str(), target.data(), target.size());
  if (length < 0) return std::nullopt;
  return std::string(target.data(), static_cast<size_t>(length));
}

std::optional<std::string> tryRealPath(const std::string& path) {
  std::array<char, PATH_MAX> real;
  if (realpath(path.c_str(), real.data()) == nullptr) return std::nullopt;
  return real.data();
}

std::vector<std::string> listDirectory(const std::string& path) {
  std::vector<std::string> names;
  const std::unique_ptr<DIR, int (*)(DIR*)> directory(opendir(path.c_str()), closedir);
  if (!directory) return names;
  while (const dirent* entry = readdir(directory.get())) {
    if (entry->d_name[0] != '.') names.emplace_back(entry->d_name);
  }
  return names;
}

bool isSameFile(const std::string& one, const std::string& other) {
  struct stat first {};
  struct stat second {};
  return stat(one.c_str(), &first) == 0 && stat(other.c_str(), &second) == 0 &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

void publishFile(const std::string& draft, const std::string& path) {
  if (fsync(openFile(draft, O_RDONLY).get()) != 0 || rename(draft.c_str(), path.c_str()) != 0) {
    throw SystemError("write", path);
  }
  if (const Fd folder = tryOpen(parentOf(path), O_RDONLY)) fsync(folder.get());
}

std::string parentOf(const std::string& path) {
  return path.substr(0, std::max<size_t>(path.rfind('/'), 1));
}

std::string currentDirectory() {
  const std::unique_ptr<char, void (*)(void*)> path(get_current_dir_name(), free);
  if (!path) throw SystemError("find", "the current directory");
  if (*path == '/') return path.get();
  const std::optional<std::string> real = tryRealPath(".");  // $PWD may hold a mere ".".
  if (!real) throw SystemError("find", "the current directory");
  return *real;
}

std::string absolutePath(std::string path) {
  while (path.size() > 1 && path.back() == '/') path.pop_back();
  if (path.starts_with('/')) return path;
  if (path.starts_with("./")) path.erase(0, 2);
  const std::string directory = currentDirectory();
  return (directory == "/" ? directory : directory + '/') + path;
}

}  // namespace bg
