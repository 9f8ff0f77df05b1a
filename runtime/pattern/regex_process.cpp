#include "runtime/pattern/regex_process.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "runtime/pattern/pattern_search.hpp"
#include "runtime/pattern/syntax.hpp"
#include "runtime/process/descriptors.hpp"

namespace bg {
namespace {

constexpr std::string_view kMatcher = "the matcher of back-references";

// Each answer is one of these. The first says whether the expression is good, and if not, the
// message follows.
constexpr char kYes = 'y';
constexpr char kNo = 'n';

/// Comes before each text.
struct Question {
  uint32_t size;
  uint32_t ended;
};

void answerQuestions(int socket, const std::string& expression) {
  try {
    const auto [text, ignoresCase] = toPosix(expression);
    // The C library ignores case everywhere or nowhere. The automaton has told the parts apart.
    const PosixRegex regex(text, expression, std::ranges::count(ignoresCase, true) > 0);
    writeFully(socket, {&kYes, 1});
    for (Question question{};
         recv(socket, &question, sizeof question, MSG_WAITALL) == sizeof question;) {
      const std::string line = readAll(socket, kMatcher, question.size);
      writeFully(socket, {regex.foundIn(line, question.ended != 0) ? &kYes : &kNo, 1});
    }
  } catch (const std::exception& error) {
    writeFully(socket, kNo + std::string(error.what()));
  }
}

}  // namespace

RegexProcess::Fork::~Fork() {
  if (pid <= 0) return;
  kill(pid, SIGKILL);
  waitpid(pid, nullptr, 0);
}

RegexProcess::RegexProcess(const std::string& expression, Instant deadline) : deadline_(deadline) {
  auto [ours, theirs] = makeSocketPair(kMatcher);
  const pid_t parent = getpid();
  fork_.pid = fork();
  if (fork_.pid < 0) throw SystemError("start", kMatcher);
  if (fork_.pid == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() == parent) answerQuestions(theirs.get(), expression);
    _exit(0);
  }
  theirs.close();
  socket_ = std::move(ours);
  if (awaitAnswer() == kNo) throw UsageError(readAll(socket_.get(), kMatcher));
}

bool RegexProcess::foundIn(std::string_view text, bool ended) {
  const Question question{static_cast<uint32_t>(text.size()), ended ? 1U : 0U};
  std::string message(reinterpret_cast<const char*>(&question), sizeof question);
  writeAll(socket_.get(), message.append(text), kMatcher);
  return awaitAnswer() == kYes;
}

char RegexProcess::awaitAnswer() {
  for (pollfd source{socket_.get(), POLLIN, 0}; poll(&source, 1, pollTimeout(deadline_)) <= 0;) {
    if (now() >= deadline_) throw SearchTimedOut();
  }
  char answer = 0;
  if (read(socket_.get(), &answer, 1) != 1) {
    throw Error(
        "Cannot match the regular expression: the C library crashed on its back-references");
  }
  return answer;
}

}  // namespace bg
