#pragma once

#include <string>
#include <string_view>

namespace bg {

/// Shell code that shows pending notifications before each prompt. It keeps `$?` and the user's own
/// prompt hooks, and can be loaded twice. Throws UsageError for a shell that it does not know.
std::string promptIntegration(std::string_view shell);

}  // namespace bg
