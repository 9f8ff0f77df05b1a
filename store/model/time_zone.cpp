#include "store/model/time_zone.hpp"

#include <cstdlib>
#include <ctime>

#include "store/base/error.hpp"
#include "store/base/file.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

void enterZone(const std::optional<std::string>& zone) {
  if (zone) {
    setenv("TZ", zone->c_str(), 1);
  } else {
    unsetenv("TZ");
  }
  tzset();
}

}  // namespace

ZoneScope::ZoneScope(const std::optional<std::string>& zone) {
  if (const char* before = std::getenv("TZ")) before_ = before;
  enterZone(zone);
}

ZoneScope::~ZoneScope() {
  enterZone(before_);
}

int64_t localOffset(int64_t unixSeconds) {
  const time_t time = unixSeconds;
  tm local{};
  localtime_r(&time, &local);
  return local.tm_gmtoff;
}

void checkZone(const std::string& zone) {
  if (zone == "UTC") return;
  const char* folder = std::getenv("TZDIR");
  const std::string path = formatted("{}/{}", folder ? folder : "/usr/share/zoneinfo", zone);
  if (!zone.starts_with('/') && zone.find("..") == std::string::npos &&
      tryReadFile(path).value_or("").starts_with("TZif"))
    return;
  throw UsageError(
      formatted("'{}' is no time zone that this machine knows. Write it like Europe/Berlin or UTC",
                visible(zone)));
}

}  // namespace bg
