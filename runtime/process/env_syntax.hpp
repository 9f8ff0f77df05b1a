#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The syntax of a .env file, which is python-dotenv's. Its text may be secret, so no error quotes
// it.

namespace bg {

struct EnvStatement {
  std::string name;
  std::optional<std::string> value;  ///< With its ${NAME} still in it. Nothing for a name alone.
  int line = 0;
};

/// Throws UsageError, with `file` and the line, where python-dotenv would skip a statement, and for
/// one that no environment can hold.
std::vector<EnvStatement> parseEnvFile(std::string_view bytes, std::string_view file);

/// ${NAME}, ${NAME:-FALLBACK} or $NAME.
struct VariableReference {
  std::string name;
  std::optional<std::string_view> fallback;
  bool hasBraces = true;
};

enum class Dollars {
  AsInDotenv,  ///< Only a reference with braces counts.
  AsInProject  ///< Also $NAME, and $$ is one dollar.
};

/// `text` with what `valueOf` gives in place of each reference. That is not searched again.
std::string fillInVariables(std::string_view text, Dollars dollars,
                            const std::function<std::string(const VariableReference&)>& valueOf);

}  // namespace bg
