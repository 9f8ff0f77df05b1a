#include "cmd/cli/completion.hpp"

#include <array>

#include "cmd/cli/help.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

/// How each shell completes one kind of value.
struct Completer {
  std::string_view value;
  std::string_view words;  ///< A fixed list, which serves all shells.
  std::string_view bash;
  std::string_view zsh;
  std::string_view fish;
};

constexpr std::string_view kBashFiles = "compopt -o default";
constexpr auto kCompleters = std::to_array<Completer>({
    {"ID", "",
     "_bg_offer < <(echo last; bg-status --ids 2>/dev/null; bg-status --names 2>/dev/null)",
     "_bg_tasks",
     "-a '(printf \"last\\tyour newest task\\n\"; bg-status --complete 2>/dev/null; "
     "bg-status --names 2>/dev/null)'"},
    {"QUEUE", "", "_bg_offer < <(bg-queue --names 2>/dev/null)", "_bg_queues",
     "-a '(bg-queue --names 2>/dev/null)'"},
    {"TASK", "", "_bg_offer < <(bg-up --names 2>/dev/null)", "_bg_file_tasks",
     "-a '(bg-up --names 2>/dev/null)'"},
    {"FILE", "", kBashFiles, "_files", "-F"},
    {"PATH", "", kBashFiles, "_files", "-F"},
    {"DIR", "", "compopt -o dirnames", "_files -/", "-a '(__fish_complete_directories)'"},
    {"PROGRAM", "", "compopt -o default; _bg_offer < <(compgen -c -- \"$word\")", "_normal", ""},
    {"ACTION", "", "compopt -o default; _bg_offer < <(printf '%s\\n' backup restore check)",
     "{compadd backup restore check; _files}",
     "-a 'backup restore check (__fish_complete_path (commandline -ct))'"},
    {"STATUS", "running waiting completed failed killed"},
    {"SIGNAL", "TERM KILL INT HUP QUIT STOP CONT USR1 USR2"},
    {"PORT", "auto"},
    {"POLICY", "on-failure always no"},
    {"SHELL", "bash zsh fish"},
    {"HOST", "claude codex"},
    {"TARGET", "claude codex gemini opencode pi"},
    {"", ""},
});

const Completer& completerOf(std::string_view value) {
  return *std::find_if(kCompleters.begin(), kCompleters.end() - 1,
                       [value](const Completer& completer) { return completer.value == value; });
}

std::vector<std::string> spellingsOf(const Option& option) {
  std::vector<std::string> spellings{formatted("--{}", option.name)};
  if (option.letter != 0) spellings.push_back(formatted("-{}", option.letter));
  return spellings;
}

std::vector<std::string> spellingsWithValue(const std::vector<Option>& options) {
  std::vector<std::string> all;
  for (const Option& option : options) {
    if (option.value.empty()) continue;
    for (std::string& spelling : spellingsOf(option)) all.push_back(std::move(spelling));
  }
  return all;
}

/// The first sentence of an option's help, without characters that a shell's syntax would take.
std::string shortHelp(const Option& option) {
  std::string help(firstSentence(option));
  std::erase_if(help, [](char letter) { return std::strchr("'[]\\", letter) != nullptr; });
  return help;
}

std::string bashAction(std::string_view value) {
  const Completer& completer = completerOf(value);
  if (completer.words.empty()) return std::string(completer.bash.empty() ? ":" : completer.bash);
  return formatted("_bg_offer < <(printf '%s\\n' {})", completer.words);
}

std::string bashScript(const Manual& manual, const std::vector<Option>& options) {
  std::vector<std::string> names;
  std::string values;
  for (const Option& option : options) {
    names.push_back(spellingsOf(option).front());
    if (option.value.empty()) continue;
    values += formatted("    {}) {}; return ;;\n", joined(spellingsOf(option), "|"),
                        bashAction(option.value));
  }
  const std::string afterProgram = formatted(R"sh(  local index
  for ((index = 1; index < COMP_CWORD; index++)); do
    case ${{COMP_WORDS[index]}} in
      {}) [[ ${{COMP_WORDS[++index]}} == = ]] && ((index++)) ;;
      -*) ;;
      *)
        if declare -F _command_offset >/dev/null; then _command_offset "$index"; else {}; fi
        return ;;
    esac
  done
)sh",
                                             joined(spellingsWithValue(options), "|"), kBashFiles);
  return formatted(R"sh(_bg_offer() {{
  local candidate quoted
  while IFS= read -r candidate; do
    printf -v quoted %q "$candidate"
    [[ $candidate == "$word"* || $quoted == "$word"* ]] && COMPREPLY+=("$quoted")
  done
}}

_{0}() {{
  local word=$2 previous=$3
  COMPREPLY=()
  [[ $previous == = ]] && previous=${{COMP_WORDS[COMP_CWORD - 2]}}
{1}  case $previous in
{2}  esac
  if [[ $word == -* ]]; then
    _bg_offer < <(printf '%s\n' {3})
  else
    {4}
  fi
}}
complete -F _{0} {0}
)sh",
                   manual.name, manual.operand == "PROGRAM" ? afterProgram : "", values,
                   joined(names, " "), bashAction(manual.operand));
}

std::string zshAction(std::string_view value) {
  const Completer& completer = completerOf(value);
  if (!completer.words.empty()) return formatted("({})", completer.words);
  return std::string(completer.zsh.empty() ? " " : completer.zsh);
}

std::string zshScript(const Manual& manual, const std::vector<Option>& options) {
  std::string script = formatted(R"sh(#compdef {}

_bg_tasks() {{
  local -a tasks=('last:your newest task' ${{(f)"$(bg-status --complete 2>/dev/null)"}})
  tasks=("${{(@)tasks/$'\t'/:}}")
  local -a names=(${{(f)"$(bg-status --names 2>/dev/null)"}})
  tasks+=("${{(@)${{(@)names//\\/\\\\}}//:/\\:}}")
  _describe -V task tasks
}}

_bg_file_tasks() {{
  local -a names=(${{(f)"$(bg-up --names 2>/dev/null)"}})
  compadd -a names
}}

_bg_queues() {{
  local -a queues=(${{(f)"$(bg-queue --names 2>/dev/null)"}})
  compadd -a queues
}}

_arguments -s -S)sh",
                                 manual.name);
  if (manual.operand == "PROGRAM") script += " -A '-*'";
  for (const Option& option : options) {
    for (const std::string& spelling : spellingsOf(option)) {
      const bool isLong = spelling.starts_with("--");
      script += option.value.empty()
                    ? formatted(" \\\n  '{}[{}]'", spelling, shortHelp(option))
                    : formatted(" \\\n  '*{}{}[{}]:{}:{}'", spelling, isLong ? '=' : '+',
                                shortHelp(option), option.value, zshAction(option.value));
    }
  }
  if (!manual.operand.empty()) {
    script += formatted(" \\\n  '*:{}{}:{}'", manual.operand == "PROGRAM" ? ":" : "",
                        manual.operand, zshAction(manual.operand));
  }
  return script + '\n';
}

std::string fishAction(std::string_view value) {
  const Completer& completer = completerOf(value);
  return completer.words.empty() ? std::string(completer.fish)
                                 : formatted("-a '{}'", completer.words);
}

std::string fishScript(const Manual& manual, const std::vector<Option>& options) {
  const std::string operand = manual.operand == "PROGRAM"
                                  ? formatted("-a '(__fish_complete_subcommand -- {})'",
                                              joined(spellingsWithValue(options), " "))
                                  : fishAction(manual.operand);
  std::string script = formatted("complete -c {} -f -k {}\n", manual.name, operand);
  for (const Option& option : options) {
    const std::string action = fishAction(option.value);
    script += formatted("complete -c {}{} -l {} -d '{}'", manual.name,
                        option.letter != 0 ? formatted(" -s {}", option.letter) : "", option.name,
                        shortHelp(option));
    if (!option.value.empty()) script += (action == "-F" ? " -r " : " -x ") + action;
    script += '\n';
  }
  return script;
}

}  // namespace

std::string completionScript(std::string_view shell, const Manual& manual,
                             const std::vector<Option>& options) {
  if (shell == "bash") return bashScript(manual, options);
  if (shell == "zsh") return zshScript(manual, options);
  if (shell == "fish") return fishScript(manual, options);
  throw UsageError(formatted("Cannot generate '{}': use man, bash, zsh or fish", visible(shell)));
}

}  // namespace bg
