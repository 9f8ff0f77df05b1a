#include "cmd/cli/console.hpp"
#include "cmd/cli/entry.hpp"
#include "cmd/run/cautions.hpp"
#include "cmd/run/launch_report.hpp"
#include "cmd/run/request_builder.hpp"
#include "runtime/wait/exit_code.hpp"
#include "store/base/error.hpp"

namespace bg {
namespace {

constexpr Manual kManual{
    .name = "bg-run",
    .summary = "start a command in the background and print its task ID",
    .usage =
        "[options] [--] PROGRAM [ARG...]\n[options] -c 'SCRIPT'\n[options] --each FILE PROGRAM "
        "[ARG...]\n[options] --rerun ID",
    .description =
        "The task runs exactly these arguments, in your environment and directory, and outlives "
        "your terminal. A file or pipe that you redirect to bg-run is its input. Its stdout and "
        "stderr go to one file. The ID is printed once the task is "
        "recorded on disk.\n"
        "Durations read as 90, 1.5s, 250ms, 1h30m or 2d; sizes as 4096, 64k or 1GiB.",
    .examples = R"(# Start a build, and wait for it later.
id=$(bg-run make -j8); bg-wait "$id"
# Pipes, redirections and && need a shell.
bg-run -n tests -t 10m -c 'make && make test'
# One task for many files, four at a time. Also {.} {/} {//} {/.} {#} {%}.
ls *.log | bg-run --each - -j 4 gzip {})",
    .exitStatus =
        "0 once the task is recorded; 127 if the program is not found, 126 if it cannot be run; "
        "125 for bad usage or a failure of bg-run. With --wait, as bg-wait; but 125 if some output "
        "could not be passed on, and 130 after Ctrl-C.",
    .operand = "PROGRAM",
    .failureCode = kOwnFailure,
    .usageCode = kOwnFailure};

int run(CommandLine& line) {
  LaunchReport report(line);
  GivenOptions given;
  given.declare(line, false);
  const std::vector<std::string> program = line.parse();
  if (program.empty() && line.optionCount() == 0) {
    remark(line.shortHelp());
    throw UsageError("Background command is empty");
  }
  RequestBuilder builder(given);
  LaunchRequest request = builder.launch(program);
  report.prepare(request);
  hintAtInput(request.recipe);

  Launch launch = launchTask(Home::locate(), request);
  builder.dropInputCopy();
  exitAtOnce(report.give(launch, request));
}

}  // namespace
}  // namespace bg

int main(int argc, char** argv) {
  return bg::runCommand(bg::kManual, argc, argv, bg::run);
}
