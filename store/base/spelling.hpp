#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bg {

/// ". Did you mean X?", to end a message with, for the candidate that `typed` is most likely a typo
/// for: in letter case, by a letter or two, or by being cut short. Empty if none is that near.
std::string didYouMean(std::string_view typed, const std::vector<std::string>& candidates);

}  // namespace bg
