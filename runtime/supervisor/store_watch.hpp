#pragma once

#include "store/base/file.hpp"
#include "store/model/home.hpp"

namespace bg {

/// Tells a supervisor whose task waits that the store has been deleted, so that it does not wait
/// for ever.
class StoreWatch {
 public:
  explicit StoreWatch(const Home& home) : home_(home) {}

  /// From this call until ignoreStore(), this process is sent SIGIO whenever the answer may have
  /// changed.
  bool storeIsGone();
  void ignoreStore();

 private:
  const Home& home_;
  Fd storeFolder_;
  Fd locksFolder_;
};

}  // namespace bg
