#pragma once

#include <string>
#include <string_view>

#include "store/model/home.hpp"

// The systemd unit that runs bg-resume at boot. bg-setup writes it.

namespace bg {

/// Both are below the user's folder of settings.
inline constexpr std::string_view kBootUnitFile = "systemd/user/bg-resume.service";
inline constexpr std::string_view kBootUnitLink =
    "systemd/user/default.target.wants/bg-resume.service";

std::string bootUnitText(const Home& home, std::string_view resumeProgram);

bool isBootUnit(std::string_view text);

/// Whether the unit is enabled, and for this store.
bool bootUnitRevives(const Home& home);

}  // namespace bg
