#pragma once

#include <string>
#include <vector>

#include "store/model/home.hpp"

namespace bg {

struct StoreProblem {
  std::string what;
  std::string remedy;
};

/// Reads the whole store. As any command does, it settles losses and mends what it can.
std::vector<StoreProblem> checkStore(const Home& home);

}  // namespace bg
