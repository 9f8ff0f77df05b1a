#include "store/base/removal.hpp"

#include <ftw.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

namespace bg {

void removeWhatever(const std::string& path) {
  if (unlink(path.c_str()) == 0 || errno != EISDIR) return;
  constexpr int kMostOpenFolders = 8;
  const auto removeOne = [](const char* entry, const struct stat*, int, FTW*) {
    std::remove(entry);
    return 0;
  };
  nftw(path.c_str(), removeOne, kMostOpenFolders, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

}  // namespace bg
