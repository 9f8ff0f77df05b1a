#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace bg {

/// While it lives, local time in this process is that of a zone. Nothing is the machine's own.
class ZoneScope {
 public:
  explicit ZoneScope(const std::optional<std::string>& zone);
  ~ZoneScope();
  ZoneScope(const ZoneScope&) = delete;
  ZoneScope& operator=(const ZoneScope&) = delete;

 private:
  std::optional<std::string> before_;
};

/// The seconds by which local time is ahead of UTC at a moment.
int64_t localOffset(int64_t unixSeconds);

/// Throws unless the machine knows the zone. The C library would take any other for UTC.
void checkZone(const std::string& zone);

}  // namespace bg
