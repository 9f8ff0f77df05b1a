#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "store/base/clock.hpp"

// Amounts as people read them.

namespace bg {

/// "1 task", "2 tasks".
std::string counted(int64_t count, std::string_view noun);

/// "250ms", "3.1s", "4m05s", "2h30m", "3d04h".
std::string durationText(Millis duration);

/// "512 B", "1.5 MiB".
std::string sizeText(int64_t bytes);

}  // namespace bg
