#include "cmd/cli/help.hpp"

#include "store/base/format.hpp"
#include "store/base/strings.hpp"

namespace bg {
namespace {

constexpr size_t kWidth = 80;
constexpr size_t kHelpColumn = 28;
constexpr std::string_view kCommands =
    "bg-run bg-status bg-logs bg-wait bg-kill bg-inbox bg-report bg-result bg-queue bg-edit "
    "bg-restart bg-resume bg-clean bg-store bg-send bg-attach bg-top bg-setup bg-mcp bg-hook "
    "bg-fusion";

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

std::string helpText(const Manual& manual, const std::vector<Option>& options) {
  std::string text = wrapped("", formatted("{}: {}", manual.name, manual.summary), 0) + '\n';
  std::string_view label = "Usage:";
  for (const std::string_view form : split(manual.usage, '\n')) {
    text += formatted("{:6} {} {}\n", std::exchange(label, ""), manual.name, form);
  }
  for (const std::string_view paragraph : split(manual.description, '\n')) {
    text += '\n' + wrapped("", paragraph, 0);
  }
  text += "\nOptions:\n";
  for (const Option& option : options) {
    std::string line = (option.letter != 0 ? "  " : "      ") + signatureOf(option);
    if (line.size() + 2 > kHelpColumn) text += std::exchange(line, "") + '\n';
    line.resize(kHelpColumn, ' ');
    text += wrapped(line, option.help, kHelpColumn);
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
  for (const Option& option : options) {
    page += ".TP\n.B\n" + roff(signatureOf(option)) + roff(option.help);
  }
  page += ".SH EXAMPLES\n.nf\n";
  for (const std::string_view line : split(manual.examples, '\n')) page += roff(line);
  page += ".fi\n.SH EXIT STATUS\n" + roff(manual.exitStatus) + ".SH FILES\n" +
          roff("The store is $BG_HOME, else $XDG_STATE_HOME/bg, else ~/.local/state/bg.");
  std::vector<std::string> others{".BR \\%bg-tools (7)"};
  for (const std::string_view command : split(kCommands, ' ')) {
    if (command != manual.name) others.push_back(formatted(".BR \\%{} (1)", command));
  }
  return page + ".SH SEE ALSO\n.ad l\n" + joined(others, ",\n") + '\n';
}

}  // namespace bg
