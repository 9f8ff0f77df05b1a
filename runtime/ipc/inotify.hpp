#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "store/base/file.hpp"

namespace bg {

/// An inotify instance. It is made by the first watch, since a user has few and closing one is
/// slow.
class Inotify {
 public:
  struct Notice {
    int watch = -1;
    uint32_t mask = 0;
    std::string_view name;  ///< Of the file, if the watch is on its folder.
  };

  /// -1 if the path does not exist. Throws Error, naming the limit if one is reached.
  int add(const std::string& path, uint32_t mask);
  void remove(int watch);

  /// -1 before the first watch.
  [[nodiscard]] int descriptor() const { return instance_.get(); }

  /// Hands out notices that have arrived, without waiting for any.
  void read(const std::function<void(const Notice&)>& take);

 private:
  Fd instance_;
};

}  // namespace bg
