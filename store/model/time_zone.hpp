#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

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

/// The zone as the machine spells it, whatever the letter case of `typed`. Throws UsageError if it
/// has none such, which the C library would take for UTC.
std::string knownZone(const std::string& typed);

/// Throws likewise unless `value` is fit for $TZ.
void checkZoneVariable(std::string_view value);

}  // namespace bg
