#include "cmd/cli/help.hpp"

#include <array>
#include "store/base/format.hpp"
#include "store/base/strings.hpp"

namespace bg {
namespace {

constexpr size_t kWidth = 80;
constexpr size_t kHelpColumn = 28;

struct Command {
  std::string_view name;
  std::string_view does;
  std::string_view purpose;  ///< Empty continues that of the row above.
};

constexpr auto kCommands = std::to_array<Command>({
    {"bg-run", "Start a command or a batch: now, in a queue, or later", "Starting"},
    {"bg-up", "Bring up a project's services or pipeline"},
    {"bg-restart", "Run tasks again"},
    {"bg-resume", "Go on with what has failed or was interrupted"},
    {"bg-status", "List tasks, or show one", "Watching"},
    {"bg-logs", "Print or follow output"},
    {"bg-wait", "Wait for tasks, and exit as they did"},
    {"bg-top", "Show everything live"},
    {"bg-inbox", "Read notifications"},
    {"bg-result", "Fetch the result that a task left"},
    {"bg-kill", "Stop tasks, or signal them", "Steering"},
    {"bg-down", "Stop what bg-up has started"},
    {"bg-edit", "Change, hold or move a task"},
    {"bg-queue", "List and change queues"},
    {"bg-send", "Send input to an interactive task"},
    {"bg-attach", "Use an interactive task's terminal"},
    {"bg-report", "Report progress, from inside a task"},
    {"bg-clean", "Delete finished tasks", "Housekeeping"},
    {"bg-store", "Back up, restore and check the store"},
    {"bg-setup", "Install an agent host's plugin, or the boot unit", "Agents"},
    {"bg-mcp", "Serve the tools over MCP"},
    {"bg-hook", "Deliver notifications through an agent host's hooks"},
    {"bg-fusion", "Ask several models, and merge their answers"},
});

/// Continues `line` with `text`, breaking between words and indenting by `indent`.
std::string wrapped(std::string line, std::string_view text, size_t indent) {
  std::string lines;
  for (const std::string_view word : split(text, ' ')) {
    if (line.size() > indent && line.size() + 1 + word.size() > kWidth) {
      lines += line + '\n';
      line.assign(indent, ' ');
    }
    line.append(line.size() > indent ? " " : "").append(word);
  }
  return lines + line + '\n';
}

std::string signatureOf(const Option& option) {
  const std::string letter = option.letter != 0 ? formatted("-{}, ", option.letter) : "";
  return formatted("{}--{}{}{}", letter, option.name, option.value.empty() ? "" : " ",
                   option.value);
}

std::string helpOf(const Option& option) {
  return formatted("{}{}", option.help, option.repeats ? " Repeatable." : "");
}

std::string optionLines(const Option& option, std::string_view help) {
  std::string lines;
  std::string line = (option.letter != 0 ? "  " : "      ") + signatureOf(option);
  if (line.size() + 2 > kHelpColumn) lines += std::exchange(line, "") + '\n';
  line.resize(kHelpColumn, ' ');
  return lines + wrapped(line, help, kHelpColumn);
}

std::string summaryAndUsage(const Manual& manual) {
  std::string text = wrapped("", formatted("{}: {}", manual.name, manual.summary), 0) + '\n';
  std::string_view label = "Usage:";
  for (const std::string_view form : split(manual.usage, '\n')) {
    text += formatted("{:6} {} {}\n", std::exchange(label, ""), manual.name, form);
  }
  return text;
}

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char letter : text) {
    if (letter == '\\') {
      escaped += "\\e";
    } else if (letter == '\'') {
      escaped += "\\(aq";
    } else {
      escaped.append(letter == '-' ? "\\" : "").append(1, letter);
    }
  }
  return escaped + '\n';
}

}  // namespace

std::string_view firstSentence(const Option& option) {
  return option.help.substr(0, (std::string(option.help) + ' ').find(". "));
}

std::string overviewText() {
  std::string text =
      "bg-tools: run commands in the background, and hear when they end\n\n"
      "Usage: bg-COMMAND [ARG...]\n       bg-tools COMMAND [ARG...]\n";
  for (const auto& [name, does, purpose] : kCommands) {
    if (!purpose.empty()) text += formatted("\n{}:\n", purpose);
    text += formatted("  {:12}{}\n", name, does);
  }
  return text + "\nEach command has --help. The manual starts at: man bg-tools\n";
}

std::string overviewPage(std::string source) {
  std::string list;
  for (const auto& [name, does, purpose] : kCommands) {
    if (!purpose.empty()) list += formatted(".SS {}\n", purpose);
    list += formatted(".TP\n.BR {} (1)\n{}.\n", name, does);
  }
  const auto fill = [&](std::string_view mark, std::string_view text) {
    source.replace(source.find(mark), mark.size(), text);
  };
  fill("@COMMANDS@\n", list);
  fill("@VERSION@", BG_VERSION);
  return source;
}

bool isCommand(std::string_view name) {
  return std::ranges::count(kCommands, name, &Command::name) > 0;
}

std::string briefHelpText(const Manual& manual, const std::vector<Option>& options) {
  std::string text = summaryAndUsage(manual) + '\n';
  for (const Option& option : options) {
    if (option.common) text += optionLines(option, firstSentence(option));
  }
  return text + formatted("\nFor all options, and examples: {} --help\n", manual.name);
}

std::string helpText(const Manual& manual, const std::vector<Option>& options) {
  std::string text = summaryAndUsage(manual);
  for (const std::string_view paragraph : split(manual.description, '\n')) {
    text += '\n' + wrapped("", paragraph, 0);
  }
  std::string_view group;
  for (const Option& option : options) {
    if (std::exchange(group, option.group) != option.group) text += formatted("\n{}:\n", group);
    text += optionLines(option, helpOf(option));
  }
  text += "\nExamples:\n";
  for (const std::string_view line : split(manual.examples, '\n'))
    text += formatted("  {}\n", line);
  return text + '\n' + wrapped("Exit status:", manual.exitStatus, 0);
}

std::string manPage(const Manual& manual, const std::vector<Option>& options) {
  std::string title(manual.name);
  for (char& letter : title) letter = static_cast<char>(std::toupper(letter));
  std::string page = formatted(".TH {} 1 \"\" \"bg {}\" \"User Commands\"\n.SH NAME\n{} \\- {}",
                               title, BG_VERSION, manual.name, roff(manual.summary).substr(2));
  page += ".SH SYNOPSIS\n.nf\n";
  for (const std::string_view form : split(manual.usage, '\n')) {
    page += formatted("\\fB{}\\fR {}", manual.name, roff(form));
  }
  page += ".fi\n.SH DESCRIPTION\n";
  std::vector<std::string> paragraphs;
  for (const std::string_view text : split(manual.description, '\n'))
    paragraphs.push_back(roff(text));
  page += joined(paragraphs, ".PP\n") + ".SH OPTIONS\n";
  std::string_view group = options.front().group;
  for (const Option& option : options) {
    if (std::exchange(group, option.group) != option.group) page += formatted(".SS {}\n", group);
    page += ".TP\n.B\n" + roff(signatureOf(option)) + roff(helpOf(option));
  }
  page += ".SH EXAMPLES\n.nf\n";
  for (const std::string_view line : split(manual.examples, '\n')) page += roff(line);
  page += ".fi\n.SH EXIT STATUS\n" + roff(manual.exitStatus) + ".SH FILES\n" +
          roff("The store is $BG_HOME, else $XDG_STATE_HOME/bg, else ~/.local/state/bg.");
  std::vector<std::string> others{".BR \\%bg-tools (7)"};
  for (const Command& command : kCommands) {
    if (command.name != manual.name) others.push_back(formatted(".BR \\%{} (1)", command.name));
  }
  return page + ".SH SEE ALSO\n.ad l\n" + joined(others, ",\n") + '\n';
}

}  // namespace bg
