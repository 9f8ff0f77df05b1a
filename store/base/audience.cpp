#include "store/base/audience.hpp"

namespace bg {
namespace {

bool& readerIsAgent() {
  static bool isAgent = false;
  return isAgent;
}

}  // namespace

void addressAgent() {
  readerIsAgent() = true;
}

std::string_view worded(std::string_view forShell, std::string_view forAgent) {
  return readerIsAgent() ? forAgent : forShell;
}

}  // namespace bg
