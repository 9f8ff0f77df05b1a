#include "store/base/quantities.hpp"

#include <array>

#include "store/base/format.hpp"

namespace bg {
namespace {

std::string withOneDecimal(int64_t tenths) {
  return tenths % 10 == 0 ? std::to_string(tenths / 10)
                          : formatted("{}.{}", tenths / 10, tenths % 10);
}

}  // namespace

std::string counted(int64_t count, std::string_view noun) {
  return formatted("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string durationText(Millis duration) {
  const int64_t seconds = duration.count() / 1000;
  if (duration < 1s) return formatted("{}ms", duration.count());
  if (duration < 1min) return withOneDecimal(duration.count() / 100) + 's';
  if (duration < 1h) return formatted("{}m{:02}s", seconds / 60, seconds % 60);
  if (duration < 24h) return formatted("{}h{:02}m", seconds / 3600, seconds / 60 % 60);
  return formatted("{}d{:02}h", seconds / 86400, seconds / 3600 % 24);
}

std::string sizeText(int64_t bytes) {
  constexpr std::array kUnits{"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
  size_t unit = 0;
  int64_t scale = 1;
  for (; bytes / scale >= 1024 && unit + 1 < kUnits.size(); ++unit) scale *= 1024;
  return withOneDecimal(bytes / scale * 10 + bytes % scale * 10 / scale) + ' ' + kUnits.at(unit);
}

}  // namespace bg
