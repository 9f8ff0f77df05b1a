#pragma once

#include <string>
#include <string_view>

#include "store/model/home.hpp"

namespace bg {

/// A copy in the store of all that a descriptor gives, for LaunchRequest::storedInput. It is
/// also deleted if INT, TERM or HUP ends this process, which can have one at a time.
class InputCopy {
 public:
  InputCopy(const Home& home, int descriptor, std::string_view name);
  InputCopy(const InputCopy&) = delete;
  InputCopy& operator=(const InputCopy&) = delete;
  ~InputCopy();

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace bg
