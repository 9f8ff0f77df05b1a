#include "cmd/shell/prompt.hpp"

#include "runtime/process/environment.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {

std::string promptIntegration(std::string_view shell) {
  // By its full path, so that the prompt does not depend on what becomes of PATH.
  const std::string inbox = shellQuoted({siblingExecutable("bg-inbox"), "--timeout=1"});
  const std::string path = lowerCase(trimmed(shell));
  const std::string name = path.substr(path.rfind('/') + 1);
  if (name == "bash") {
    // First in line and passing $? on. If PROMPT_COMMAND is an array, this edits its first element.
    return formatted(R"sh(__bg_inbox() {{ local code=$?; {}; return "$code"; }}
if [[ ${{PROMPT_COMMAND[*]:-}} != *__bg_inbox* ]]; then
  PROMPT_COMMAND=__bg_inbox${{PROMPT_COMMAND:+$'\n'$PROMPT_COMMAND}}
fi
)sh",
                     inbox);
  }
  if (name == "zsh") {
    return formatted(R"sh(__bg_inbox() {{ {}; return 0 }}
autoload -Uz add-zsh-hook
add-zsh-hook precmd __bg_inbox
)sh",
                     inbox);
  }
  if (name == "fish") {
    return formatted("function __bg_inbox --on-event fish_prompt; {}; end\n", inbox);
  }
  throw UsageError(formatted("--init: '{}' is not a shell that bg knows. Use bash, zsh or fish",
                             visible(shell)));
}

}  // namespace bg
