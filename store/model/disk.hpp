#pragma once

#include <cstdint>
#include <string>

#include "store/model/home.hpp"

// Two things keep room for the database. bg's own bulk (output, lists and results) leaves the
// headroom free. Against other programs the store holds a reserve, which it lends to a write.

namespace bg {

inline constexpr int64_t kHeadroomBytes = int64_t{1} << 20;
inline constexpr int64_t kReserveBytes = int64_t{256} << 10;

/// What df shows as available on the store's disk; the largest number if the disk does not say.
int64_t freeBytes(const Home& home);

/// Whether no more than the headroom is left.
inline bool diskIsFull(const Home& home) {
  return freeBytes(home) < kHeadroomBytes;
}

/// Whether SQLite could die of SIGBUS if it made the log's index now. It claims one block for each
/// page of memory that it maps, which on a full disk with smaller blocks is not enough.
bool indexMayFault(const Home& home);

/// Sets the reserve aside, or as much of it as there is room for. Says whether it is whole; if not,
/// errno has the cause.
bool keepReserve(const Home& home, int64_t most = kReserveBytes);

int64_t reservedBytes(const Home& home);

/// Frees the reserve, and returns the size that it had.
int64_t releaseReserve(const Home& home);

/// Frees the reserve for its lifetime, and then takes back what is left of it before others can.
class ReserveLoan {
 public:
  explicit ReserveLoan(const Home& home) : home_(home), lent_(releaseReserve(home)) {}
  ReserveLoan(const ReserveLoan&) = delete;
  ReserveLoan& operator=(const ReserveLoan&) = delete;
  ~ReserveLoan() {
    if (lent_ > 0) keepReserve(home_, lent_);
  }

 private:
  const Home& home_;
  int64_t lent_;
};

}  // namespace bg
