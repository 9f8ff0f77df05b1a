#pragma once

#include <string>

#include "store/base/file.hpp"
#include "store/model/home.hpp"

namespace bg {

/// Lets one process at a time look at a project's tasks, and stop and start them. It is a lock on
/// one byte of locks/projects, and so ends with its process.
class ProjectLock {
 public:
  /// Waits for it. The store's folders must exist. Throws SystemError.
  ProjectLock(const Home& home, const std::string& place);

 private:
  Fd file_;
};

}  // namespace bg
