#include "cmd/fusion/fusion.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <list>
#include <nlohmann/json.hpp>

#include "runtime/process/process.hpp"
#include "runtime/process/sigkill.hpp"
#include "runtime/process/signals.hpp"
#include "runtime/process/subprocess.hpp"
#include "runtime/process/tree.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"

namespace bg {
namespace {

constexpr size_t kMaxAnswerBytes = size_t{16} * 1024 * 1024;

/// Owns every process below this one, orphans included, and kills them unless they are spared.
class Offspring {
 public:
  Offspring() { prctl(PR_SET_CHILD_SUBREAPER, 1); }
  Offspring(const Offspring&) = delete;
  Offspring& operator=(const Offspring&) = delete;
  ~Offspring() {
    const std::optional<Process> self = findProcess(getpid());
    if (spared_ || !self) return;
    killUntilGone([&self] {
      std::vector<Process> alive = descendantsOf(*self);
      std::erase_if(alive, [](const Process& process) { return process.exited; });
      return alive;
    });
  }

  void spare() { spared_ = true; }

 private:
  bool spared_ = false;
};

Subprocess startScript(const std::string& script, std::string_view input) {
  const Fd inputFile = memoryFile(input);
  ChildPlan plan{.argv = {"/bin/sh", "-c", script},
                 .cwd = ".",
                 .input = inputFile.get(),
                 .errors = STDERR_FILENO,
                 .ownGroup = false};
  plan.environment.unset("BG_RESULT_FILE");
  return Subprocess(std::move(plan));
}

/// A script that owes an answer. Like a task, it ends when it has exited and its output is closed;
/// but a bad exit fails it at once.
struct Stage {
  std::string name;
  Subprocess script;
  std::string answer;

  /// Takes what has happened, and says whether the answer is whole. Throws if the stage has failed.
  bool advance() {
    const auto failure = [this](std::string_view cause) {
      return Error(formatted("Fusion failed at {}: {}", name, cause));
    };
    script.advance(answer);
    if (answer.size() > kMaxAnswerBytes) throw failure("Its answer passed the limit of 16 MiB");
    if (!script.outcome()) return false;
    if (const auto& error = script.outcome()->error) throw failure(*error);
    if (script.outputEnded() && trimmed(answer).empty()) throw failure("It printed no answer");
    return script.outputEnded();
  }
};

/// Blocks until all have ended, and returns their answers in the order in which they came.
std::vector<std::string> collect(std::list<Stage>& stages, SignalQueue& stopRequests,
                                 const std::function<void(size_t answered)>& onAnswer) {
  std::vector<std::string> answers;
  while (!stages.empty()) {
    std::vector<pollfd> sources{{stopRequests.descriptor(), POLLIN, 0}};
    for (const Stage& stage : stages) stage.script.addSources(sources);
    if (poll(sources.data(), sources.size(), -1) < 0 && errno != EINTR) {
      throw SystemError("wait for", "the answers");
    }
    if (stopRequests.take()) throw Error("Fusion was stopped by SIGTERM");
    stages.remove_if([&](Stage& stage) {
      if (!stage.advance()) return false;
      answers.push_back(stage.answer);
      onAnswer(answers.size());
      return true;
    });
  }
  return answers;
}

std::string mergeInput(const std::string& prompt, std::vector<std::string> answers) {
  // Their order must not tell who gave them, or who was fastest.
  std::sort(answers.begin(), answers.end());
  const nlohmann::ordered_json input{{"prompt", prompt}, {"answers", answers}};
  return input.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n';
}

}  // namespace

std::string fuse(const Fusion& fusion, const std::function<void(const ProgressReport&)>& report) {
  const size_t count = fusion.candidates.size();
  const auto reportAnswers = [&](size_t answered) {
    report({static_cast<double>(answered) / static_cast<double>(count + 1),
            answered < count ? formatted("{} of {} candidates have answered", answered, count)
                             : "Merging the answers"});
  };
  // A terminal's signals reach the stages too, but this one would leave them running.
  SignalQueue stopRequests(signalSet({SIGTERM}));
  Offspring offspring;
  reportAnswers(0);
  std::list<Stage> stages;
  for (const std::string& script : fusion.candidates) {
    stages.push_back(
        {formatted("candidate {}", stages.size() + 1), startScript(script, fusion.prompt)});
  }
  const std::string input = mergeInput(fusion.prompt, collect(stages, stopRequests, reportAnswers));
  stages.push_back({"the merge", startScript(fusion.merge, input)});
  std::string merged = collect(stages, stopRequests, [&](size_t) {
                         report({1.0, "Merged"});
                       }).front();
  offspring.spare();
  return merged;
}

}  // namespace bg
