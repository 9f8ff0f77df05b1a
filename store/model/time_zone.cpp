#include "store/model/time_zone.hpp"

#include <algorithm>
#include <cstdlib>
#include <ctime>

#include "store/base/error.hpp"
#include "store/base/file.hpp"
#include "store/base/strings.hpp"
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

std::string knownZone(const std::string& typed) {
  if (lowerCase(typed) == "utc") return "UTC";
  const char* given = std::getenv("TZDIR");
  const std::string root = given != nullptr ? given : "/usr/share/zoneinfo";
  std::string path = root;
  for (const std::string_view part : split(typed, '/')) {
    const std::vector<std::string> names = listDirectory(path);
    const auto found = std::ranges::find(names, lowerCase(part), lowerCase);
    path += '/' + (found != names.end() ? *found : "?");
  }
  if (tryReadFile(path).value_or("").starts_with("TZif")) return path.substr(root.size() + 1);
  throw UsageError(
      formatted("'{}' is no time zone that this machine knows. Write it like Europe/Berlin or UTC",
                visible(typed)));
}

void checkZoneVariable(std::string_view value) {
  if (value.starts_with(':')) value.remove_prefix(1);
  // A file, or rules such as CET-1CEST.
  if (value.starts_with('/') || value.find_first_of("0123456789") != std::string_view::npos) return;
  try {
    if (const std::string zone = knownZone(std::string(value)); zone != value && zone != "UTC")
      throw UsageError("the C library knows it only as " + zone);
  } catch (const UsageError& error) {
    throw UsageError(formatted("$TZ: {}", error.what()));
  }
}

}  // namespace bg
