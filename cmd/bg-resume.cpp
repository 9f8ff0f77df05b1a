#include "cmd/cli/console.hpp"
#include "cmd/cli/entry.hpp"
#include "cmd/cli/values.hpp"
#include "cmd/run/batch_options.hpp"
#include "cmd/run/launch_report.hpp"
#include "runtime/tasks/lookup.hpp"
#include "runtime/tasks/owner.hpp"
#include "store/base/error.hpp"
#include "store/tables/task_writes.hpp"

namespace bg::resume_command {
namespace {

constexpr Manual kManual{
    .name = "bg-resume",
    .summary = "run the items of a batch that did not complete",
    .usage = "[options] ID",
    .description =
        "Starts a new batch of the items that failed, were killed or never started, and prints its "
        "ID. It has the batch's command, directory, options and owner, and your environment. The "
        "items keep their numbers.",
    .examples = R"(bg-resume last
# With fewer at a time, and watching.
bg-resume -j 2 -w b1a2)",
    .exitStatus = "0 on success, 1 on failure, 2 for bad usage. With --wait, as bg-wait."};

int resume(CommandLine& line) {
  std::optional<int64_t> jobs;
  std::optional<std::string> owner;
  line.option("-j, --jobs N", "Run N items at a time.", jobs,
              [](std::string_view text) { return parseInteger(text, 1, kMaxRunningTasks); });
  line.option("--owner OWNER", "Whose newest task 'last' is.", owner, parseName);
  LaunchReport report(line);
  const std::vector<std::string> texts = line.parse();
  if (texts.size() != 1) throw UsageError("Give the ID of one batch");

  const Home home = Home::locate();
  LaunchRequest request;
  {
    Database database(home);
    request = resumeRequest(database, resolveId(database, texts.front(), currentOwner(owner)));
  }
  if (jobs) request.recipe.jobs = jobs;
  request.awaited = report.waits();
  Launch launch = launchTask(home, request);
  exitAtOnce(report.give(launch, request));
}

}  // namespace

int main(int argc, char** argv) {
  return runCommand(kManual, argc, argv, resume);
}

}  // namespace bg::resume_command
