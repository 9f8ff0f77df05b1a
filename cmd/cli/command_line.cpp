#include "cmd/cli/command_line.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "cmd/cli/completion.hpp"
#include "cmd/cli/console.hpp"
#include "cmd/cli/help.hpp"
#include "cmd/cli/option_parser.hpp"
#include "runtime/process/signals.hpp"
#include "runtime/wait/events.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

/// The command has done all that was asked of it.
struct Done {};

[[noreturn]] void printAndEnd(std::string_view text) {
  print(text);
  throw Done{};
}

struct OptionWord {
  const Option* option;                      ///< The last, if the word joins several letters.
  std::optional<std::string_view> attached;  ///< Its value, if the word holds that too.
};

OptionWord findOption(const std::vector<Option>& options, std::string_view word,
                      std::string_view command) {
  const auto find = [&](const std::string& spelled) {
    for (const Option& option : options) {
      if (spelled.starts_with("--") ? spelled.substr(2) == option.name
                                    : spelled[1] == option.letter) {
        return &option;
      }
    }
    throw UsageError(formatted("Unknown option {}. See {} --help", visible(spelled), command));
  };
  if (word.starts_with("--")) {
    const size_t equals = word.find('=');
    const Option* option = find(std::string(word.substr(0, equals)));
    if (equals == std::string_view::npos) return {option, std::nullopt};
    if (option->value.empty()) throw UsageError(formatted("--{} takes no value", option->name));
    return {option, word.substr(equals + 1)};
  }
  for (size_t index = 1;; ++index) {
    const Option* option = find({'-', word[index]});
    if (index + 1 == word.size()) return {option, std::nullopt};
    if (!option->value.empty()) return {option, word.substr(index + 1)};
  }
}

void prepareProcess() {
  // A file of ours must never land on a standard descriptor. These stand-ins still fail when used.
  for (int descriptor = 0; descriptor <= STDERR_FILENO; ++descriptor) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", descriptor == 0 ? O_WRONLY : O_RDONLY);
  }
  // A failed write is an error to handle, not a reason to die between two steps.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);
}

/// Ends as `cat` does when its reader has gone.
int dieOfBrokenPipe() {
  std::signal(SIGPIPE, SIG_DFL);
  const sigset_t brokenPipe = signalSet({SIGPIPE});
  sigprocmask(SIG_UNBLOCK, &brokenPipe, nullptr);
  std::raise(SIGPIPE);
  return 128 + SIGPIPE;
}

int runAndFlush(CommandLine& line, int (*command)(CommandLine&)) {
  int code = 0;
  try {
    code = command(line);
  } catch (const Done&) {
    code = 0;
  }
  flushOutput();
  return code;
}

void reportFailure(std::string_view message) {
  try {
    flushOutput();
  } catch (...) {
    // The first failure is the one to report.
  }
  warn(message);
}

}  // namespace

CommandLine::CommandLine(const Manual& manual, std::vector<std::string> arguments)
    : manual_(manual), arguments_(std::move(arguments)) {}

void CommandLine::add(std::string_view names, std::string_view help,
                      std::function<void(const std::string&)> take) {
  const size_t start = names.find("--") + 2;
  const size_t space = std::min(names.find(' ', start), names.size());
  options_.push_back({start > 2 ? names[1] : '\0', names.substr(start, space - start),
                      trimmed(names.substr(space)), help, std::move(take)});
}

std::vector<std::string> CommandLine::separateOperands(
    std::vector<std::string>& optionWords) const {
  // Operands never pass through CLI11, which gives meaning to some of them, such as "[a,b]" and
  // "++".
  std::vector<std::string> operands;
  for (auto word = arguments_.begin(); word != arguments_.end(); ++word) {
    const bool isOption = word->size() > 1 && word->starts_with('-');
    if (*word == "--" || (!isOption && manual_.operand == "PROGRAM")) {
      operands.insert(operands.end(), isOption ? word + 1 : word, arguments_.end());
      break;
    }
    if (!isOption) {
      operands.push_back(*word);
      continue;
    }
    const auto [option, attached] = findOption(options_, *word, manual_.name);
    optionWords.push_back(attached && attached->empty() ? word->substr(0, word->size() - 1)
                                                        : *word);
    if (attached && attached->empty()) {
      optionWords.emplace_back();  // CLI11 would give "--name=" the next word as its value.
    } else if (!attached && !option->value.empty()) {
      if (++word == arguments_.end()) {
        throw UsageError(formatted("--{} needs a value ({})", option->name, option->value));
      }
      optionWords.push_back(*word);
    }
  }
  return operands;
}

std::vector<std::string> CommandLine::parse() {
  if (options_.empty() || options_.back().name != "version") {
    add("-h, --help", "Show this help.",
        [this](const std::string&) { printAndEnd(helpText(manual_, options_)); });
    add("--version", "Show the version.", [this](const std::string&) {
      printAndEnd(formatted("{} {}\n", manual_.name, BG_VERSION));
    });
  }
  // For the build, which makes the man pages and the completions with it.
  if (arguments_.size() == 2 && arguments_[0] == "--generate") {
    printAndEnd(arguments_[1] == "man" ? manPage(manual_, options_)
                                       : completionScript(arguments_[1], manual_, options_));
  }
  std::vector<std::string> optionWords;
  std::vector<std::string> operands = separateOperands(optionWords);
  if (!optionWords.empty()) {
    for (const OptionUse& use : parseOptions(options_, std::move(optionWords))) {
      given_.push_back(use.option->name);
      try {
        use.option->take(use.value);
      } catch (const UsageError& error) {
        throw UsageError(formatted("--{}: {}", use.option->name, error.what()));
      }
    }
  }
  if (manual_.operand.empty() && !operands.empty()) {
    throw UsageError(formatted("Unexpected argument '{}'. See {} --help", visible(operands.front()),
                               manual_.name));
  }
  return operands;
}

bool CommandLine::given(std::string_view name) const {
  return std::find(given_.begin(), given_.end(), name) != given_.end();
}

void CommandLine::refuseTogether(std::initializer_list<std::string_view> names) const {
  std::string_view first;
  for (const std::string_view name : names) {
    if (!given(name)) continue;
    if (!first.empty()) throw UsageError(formatted("Use --{} or --{}, not both", first, name));
    first = name;
  }
}

void exitAtOnce(int code) {
  flushOutput();
  _exit(code);
}

int runCommand(const Manual& manual, int argc, char** argv, int (*command)(CommandLine&)) {
  setProgramName(manual.name);
  prepareProcess();
  try {
    CommandLine line(manual, {argv + std::min(argc, 1), argv + argc});
    return runAndFlush(line, command);
  } catch (const ReaderGone&) {
    return dieOfBrokenPipe();
  } catch (const UsageError& error) {
    reportFailure(error.what());
    return manual.usageCode;
  } catch (const std::exception& error) {
    reportFailure(error.what());
    return manual.failureCode;
  }
}

}  // namespace bg
