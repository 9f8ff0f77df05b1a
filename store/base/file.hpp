#pragma once

#include <fcntl.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace bg {

/// Owns a file descriptor.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int descriptor) : descriptor_(descriptor) {}
  Fd(Fd&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  Fd& operator=(Fd&& other) noexcept {
    const Fd previous(std::exchange(descriptor_, std::exchange(other.descriptor_, -1)));
    return *this;
  }
  Fd(const Fd&) = delete;
  Fd& operator=(const Fd&) = delete;
  ~Fd();

  [[nodiscard]] int get() const { return descriptor_; }
  explicit operator bool() const { return descriptor_ >= 0; }
  void close() { *this = Fd(); }

 private:
  int descriptor_ = -1;
};

/// Opens close-on-exec; a new file gets mode 0600. On failure the result is empty and errno is set.
Fd tryOpen(const std::string& path, int flags);

/// As tryOpen, but throws SystemError.
Fd openFile(const std::string& path, int flags);

/// Writes until all is written or an error sets errno, and returns the count. Waits for room if the
/// descriptor is non-blocking.
size_t writeFully(int descriptor, std::string_view bytes);

/// As writeFully, but throws SystemError naming `object`.
void writeAll(int descriptor, std::string_view bytes, std::string_view object);

/// Reads to the end of input, or until `limit` bytes are read. Throws SystemError naming `object`.
std::string readAll(int descriptor, std::string_view object, size_t limit = std::string::npos);

/// A whole file, or nothing if it cannot be read.
std::optional<std::string> tryReadFile(const std::string& path);

/// A symbolic link's target, or nothing if it cannot be read.
std::optional<std::string> tryReadLink(const std::string& path);

/// The absolute path without links, or nothing, with errno set, if it leads nowhere.
std::optional<std::string> tryRealPath(const std::string& path);

/// The names in a directory, without those that start with a dot; none if it cannot be read.
std::vector<std::string> listDirectory(const std::string& path);

/// Whether both paths lead to one file that exists.
bool isSameFile(const std::string& one, const std::string& other);

/// Gives `path` to the file or folder `draft`, syncing that before and the new name after. Throws
/// SystemError.
void publishFile(const std::string& draft, const std::string& path);

/// The directory part of an absolute path.
std::string parentOf(const std::string& path);

/// By the path that led to it, links and all, where $PWD still tells that.
std::string currentDirectory();

/// `path` against the current directory, without trailing slashes. Links are not resolved, so it
/// goes on meaning what they point to.
std::string absolutePath(std::string path);

}  // namespace bg
