#include "cmd/run/service_options.hpp"

#include "cmd/cli/values.hpp"
#include "runtime/control/restart.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"

namespace bg {
namespace {

/// An empty one, as from a variable that is not set, would match or pass at once.
std::string notBlank(std::string_view text) {
  if (trimmed(text).empty()) throw UsageError("it is empty");
  return std::string(text);
}

}  // namespace

void declareServiceOptions(CommandLine& line, Recipe& recipe) {
  line.option("--restart POLICY",
              "Start it again when it ends: on-failure or always. Five quick failures end it.",
              recipe.restart, parseRestart);
  line.option("--ready REGEX", "It is ready once a line matches, for bg-wait --ready.",
              recipe.readyLine, notBlank);
  line.option("--ready-cmd SCRIPT", "It is ready once this script passes.", recipe.readyScript,
              notBlank);
  line.add("--ready-timeout DUR", "Fail an attempt that is not ready by then. 0: never.",
           [&recipe](const std::string& text) {
             const Millis timeout = parseDuration(text);
             recipe.readyTimeout = timeout > 0ms ? std::optional(timeout) : std::nullopt;
           });
  line.option("--stop-signal SIGNAL", "Ask it to end with this signal, and not with TERM.",
              recipe.stopSignal, parseSignal);
  line.option("--stop-cmd SCRIPT", "Ask it to end with this script. $BG_PID is its pid.",
              recipe.stopScript, notBlank);
}

}  // namespace bg
