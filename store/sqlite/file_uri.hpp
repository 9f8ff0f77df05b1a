#pragma once

#include <string>

#include "store/base/format.hpp"

namespace bg {

/// An absolute path as a URI, to which SQLite's parameters can be added.
inline std::string fileUri(const std::string& path) {
  std::string uri = "file://";
  for (const char byte : path) {
    uri += byte == '/' ? "/" : formatted("%{:02x}", static_cast<unsigned char>(byte) + 0);
  }
  return uri;
}

}  // namespace bg
