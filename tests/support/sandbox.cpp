#include "tests/support/sandbox.hpp"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

#include "runtime/process/child.hpp"
#include "runtime/process/process.hpp"
#include "runtime/process/sigkill.hpp"
#include "runtime/process/tree.hpp"
#include "store/base/fields.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/model/home.hpp"

namespace bg::test {
namespace {

/// The variables let the suite run from a copy, as another user.
std::string folder(const char* variable, const char* fallback) {
  const std::string value = environmentValue(variable);
  return value.empty() ? fallback : value;
}

std::string contentOf(const Fd& file) {
  lseek(file.get(), 0, SEEK_SET);
  return readAll(file.get(), "a script's output");
}

/// A process that is killed during its leak check leaves a log that is empty, or that only says
/// that its threads could not be examined.
bool hasFinding(const std::string& sanitizerLog) {
  return std::ranges::any_of(split(sanitizerLog, '\n'), [](std::string_view line) {
    return !line.empty() && line.find("Unable to get registers from thread") == line.npos &&
           line.find("was not suspended") == line.npos;
  });
}

}  // namespace

size_t testStride() {
  return static_cast<size_t>(
      std::max<int64_t>(1, toInteger(environmentValue("BG_TEST_STRIDE")).value_or(1)));
}

Sandbox::Sandbox() {
  std::string pattern = std::filesystem::temp_directory_path() / "bg-test-XXXXXX";
  REQUIRE(mkdtemp(pattern.data()) != nullptr);
  root_ = std::filesystem::canonical(pattern);
  std::filesystem::create_directory(work());
  const std::string source = folder("BG_TEST_SOURCE", BG_SOURCE_DIR);
  const std::string bin = folder("BG_TEST_BIN", BG_BIN_DIR);
  const std::string sanitizerLog = "log_path=" + root_ + "/sanitizer";
  variables_ = {
      {"SANDBOX", root_},
      {"SOURCE", source},
      {"BIN", bin},
      {"HOME", root_},
      {"BG_HOME", home()},
      {"PATH", bin + ':' + source + "/tests/support/bin:/usr/bin:/bin:/usr/sbin:/sbin"},
      {"BASH_ENV", source + "/tests/support/prelude.sh"},
      {"LANG", "C.UTF-8"},
      {"TERM", "xterm"},
      {"TZ", "UTC"},
      // Some of UBSan's checks only trap. ASan then logs where.
      {"ASAN_OPTIONS", "detect_leaks=1:handle_sigill=1:handle_sigtrap=1:" + sanitizerLog},
      {"LSAN_OPTIONS", "print_suppressions=0:suppressions=" + source + "/tests/support/leaks.supp"},
      // With GCC only the summary reaches the log. The rest goes to stderr, which may be closed.
      {"UBSAN_OPTIONS", "print_summary=1:" + sanitizerLog}};
}

Sandbox::~Sandbox() {
  killEverything();
  for (const std::string& name : listDirectory(root_)) {
    if (!name.starts_with("sanitizer")) continue;
    const std::string log = tryReadFile(root_ + '/' + name).value_or(name);
    if (hasFinding(log)) FAIL_CHECK(log);
  }
  std::error_code ignored;
  std::filesystem::permissions(home(), std::filesystem::perms::owner_all, ignored);
  std::filesystem::remove_all(root_, ignored);
}

void Sandbox::killEverything() const {
  const std::string mark = "SANDBOX=" + root_ + '\0';
  for (int round = 0; round < 10; ++round) {
    std::vector<Process> ours;
    for (const std::string& name : listDirectory("/proc")) {
      const auto process = findProcess(static_cast<int>(toInteger(name).value_or(0)));
      if (!process || process->exited) continue;
      if (tryReadFile("/proc/" + name + "/environ").value_or("").find(mark) == std::string::npos) {
        continue;
      }
      ours.push_back(*process);
      for (const Process& below : descendantsOf(*process)) ours.push_back(below);
    }
    if (ours.empty()) return;
    killAndWait(ours, now() + 5s);
  }
}

Result Sandbox::run(const std::string& script, Millis patience) {
  const Fd out = memoryFile("");
  const Fd err = memoryFile("");
  for (const Fd* file : {&out, &err}) fcntl(file->get(), F_SETFL, O_APPEND);
  ChildPlan plan{
      .argv = {"env", "-i"}, .cwd = work(), .umask = 022, .output = out.get(), .errors = err.get()};
  for (const auto& [name, value] : variables_) plan.argv.push_back(name + '=' + value);
  plan.argv.insert(plan.argv.end(), {"bash", "-c", "strict; " + script});
  Child child(plan);
  const Fd exit = findProcess(child.pid()).value().open();
  child.release();

  pollfd exited{exit.get(), POLLIN, 0};
  const bool inTime = poll(&exited, 1, pollTimeout(now() + patience)) == 1;
  if (!inTime) kill(child.pid(), SIGKILL);
  int status = 0;
  waitpid(child.pid(), &status, 0);
  Result result{WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), contentOf(out),
                contentOf(err)};
  const std::string record = root_ + "/failures";
  std::string failures = tryReadFile(record).value_or("");
  if (!inTime) failures += "The script did not end in time\n";
  if (!failures.empty()) {
    std::filesystem::remove(record);  // A fixture's destructor may still run scripts.
    FAIL(failures << "in: " << script << "\nstdout: " << result.out << "\nstderr: " << result.err);
  }
  return result;
}

Result Sandbox::sh(const std::string& script, Millis patience) {
  // This binds to the last command alone, and exempts it from `strict`.
  return run(script + " || exit", patience);
}

std::string Sandbox::out(const std::string& script, Millis patience) {
  Result result = run(script, patience);
  INFO(script << "\nstdout: " << result.out << "\nstderr: " << result.err);
  REQUIRE(result.code == 0);
  if (result.out.ends_with('\n')) result.out.pop_back();
  return result.out;
}

std::string Sandbox::err(int code, const std::string& script) {
  const Result result = sh(script);
  INFO(script << "\nstdout: " << result.out << "\nstderr: " << result.err);
  CHECK(result.code == code);
  return result.err;
}

std::string Sandbox::start(const std::string& variable, const std::string& arguments) {
  std::string id = out("bg-run " + arguments);
  REQUIRE(isTaskId(id));
  set(variable, id);
  return id;
}

std::string Sandbox::finish(const std::string& variable, const std::string& arguments) {
  std::string id = start(variable, arguments);
  out("ended " + id);
  return id;
}

}  // namespace bg::test
