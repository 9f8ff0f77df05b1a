#include "cmd/agents/hook/host.hpp"

#include <unistd.h>

#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {

std::optional<Process> parentProcess() {
  return findProcess(getppid());
}

Host parseHost(std::string_view text) {
  std::vector<std::string> names;
  for (const Host& host : {kClaude, kCodex, kGemini, kOpencode, kPi}) {
    if (lowerCase(trimmed(text)) == host.name) return host;
    names.emplace_back(host.name);
  }
  throw UsageError(
      formatted("'{}' is not a host. Use one of: {}", visible(text), joined(names, ", ")));
}

}  // namespace bg
