#include "cmd/fusion/fusion.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <list>
#include <nlohmann/json.hpp>

#include "runtime/process/child.hpp"
#include "runtime/process/process.hpp"
#include "runtime/process/sigkill.hpp"
#include "runtime/process/signals.hpp"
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

/// A running script, and what it has printed. Like a task, it ends when it has exited and its
/// output is closed; but a bad exit fails it at once.
class Stage {
 public:
  Stage(std::string name, const std::string& script, std::string_view input)
      : name_(std::move(name)) {
    const Fd inputFile = memoryFile(input);
    Pipe pipe = makePipe();
    ChildPlan plan{.argv = {"/bin/sh", "-c", script},
                   .cwd = ".",
                   .input = inputFile.get(),
                   .output = pipe.writer.get(),
                   .errors = STDERR_FILENO,
                   .ownGroup = false};
    plan.environment.unset("BG_RESULT_FILE");
    Child child(plan);
    pid_ = child.pid();
    if (const std::optional<Process> process = findProcess(pid_)) exit_ = process->open();
    if (!exit_) throw SystemError("watch", name_);
    output_ = std::move(pipe.reader);
    child.release();
    if (const auto failure = child.startFailure()) fail(failure->error.value_or(""));
  }

  [[nodiscard]] bool ended() const { return !exit_ && !output_; }
  [[nodiscard]] const std::string& answer() const { return answer_; }

  void addSources(std::vector<pollfd>& sources) const {
    for (const Fd* source : {&output_, &exit_}) sources.push_back({source->get(), POLLIN, 0});
  }

  /// Takes what has happened, without blocking. Throws if the stage has failed.
  void advance() {
    if (output_) readOutput();
    if (int status = 0; exit_ && waitpid(pid_, &status, WNOHANG) == pid_) {
      exit_.close();
      if (const auto error = outcomeOfWaitStatus(status).error) fail(*error);
    }
    if (ended() && trimmed(answer_).empty()) fail("It printed no answer");
  }

 private:
  void readOutput() {
    std::array<char, 65536> piece;
    const ssize_t count = read(output_.get(), piece.data(), piece.size());
    if (count == 0) output_.close();
    if (count > 0) answer_.append(piece.data(), static_cast<size_t>(count));
    if (answer_.size() > kMaxAnswerBytes) fail("Its answer passed the limit of 16 MiB");
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw Error(formatted("Fusion failed at {}: {}", name_, cause));
  }

  std::string name_;
  int pid_ = -1;
  Fd exit_;
  Fd output_;
  std::string answer_;
};

/// Blocks until all have ended, and returns their answers in the order in which they came.
std::vector<std::string> collect(std::list<Stage>& stages, SignalQueue& stopRequests,
                                 const std::function<void(size_t answered)>& onAnswer) {
  std::vector<std::string> answers;
  while (!stages.empty()) {
    std::vector<pollfd> sources{{stopRequests.descriptor(), POLLIN, 0}};
    for (const Stage& stage : stages) stage.addSources(sources);
    if (poll(sources.data(), sources.size(), -1) < 0 && errno != EINTR) {
      throw SystemError("wait for", "the answers");
    }
    if (stopRequests.take()) throw Error("Fusion was stopped by SIGTERM");
    stages.remove_if([&](Stage& stage) {
      stage.advance();
      if (!stage.ended()) return false;
      answers.push_back(stage.answer());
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
    stages.emplace_back(formatted("candidate {}", stages.size() + 1), script, fusion.prompt);
  }
  const std::string input = mergeInput(fusion.prompt, collect(stages, stopRequests, reportAnswers));
  stages.emplace_back("the merge", fusion.merge, input);
  std::string merged = collect(stages, stopRequests, [&](size_t) {
                         report({1.0, "Merged"});
                       }).front();
  offspring.spare();
  return merged;
}

}  // namespace bg
