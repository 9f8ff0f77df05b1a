#include "tests/bench/harness.hpp"

#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <map>
#include <thread>

#include <numeric>
#include <random>
#include "runtime/process/child.hpp"
#include "store/base/clock.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"

namespace bg::bench {
namespace {

/// Resolved ahead of the timing, so that no contender pays for its place on PATH.
const std::string& pathOf(const std::string& program) {
  static std::map<std::string, std::string> paths;
  std::string& path = paths[program];
  if (program.starts_with('/')) path = program;
  if (path.empty()) path = findOnPath(program, environmentValue("PATH")).value_or("");
  return path;
}

}  // namespace

bool installed(const std::string& program) {
  return !pathOf(program).empty();
}

int spawn(const Words& command, int output) {
  static const Fd nowhere = openFile("/dev/null", O_RDWR);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, nowhere.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output < 0 ? nowhere.get() : output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, nowhere.get(), STDERR_FILENO);
  pid_t pid = 0;
  const int failure = posix_spawn(&pid, pathOf(command[0]).c_str(), &actions, nullptr,
                                  execArray(command).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw SystemError("start", command[0], failure);
  return pid;
}

long reap(int pid) {
  int status = 0;
  rusage usage{};
  wait4(pid, &status, 0, &usage);
  if (status != 0)
    throw Error("A command failed: " + outcomeOfWaitStatus(status).error.value_or(""));
  return usage.ru_maxrss;
}

std::string capture(const Words& command) {
  const Fd output = memoryFile("");
  reap(spawn(command, output.get()));
  lseek(output.get(), 0, SEEK_SET);
  return std::string(trimmed(readAll(output.get(), "a command's output")));
}

double millisOf(const std::function<void()>& work) {
  const Instant start = now();
  work();
  return std::chrono::duration<double, std::milli>(now() - start).count();
}

double median(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  return samples.at(samples.size() / 2);
}

void settle() {
  std::this_thread::sleep_for(8ms);
}

void awaitSleep(int pid) {
  do {
    settle();
  } while (tryReadFile(formatted("/proc/{}/stat", pid)).value().find(") S ") == std::string::npos);
}

double pssOf(int pid) {
  const std::string totals = tryReadFile(formatted("/proc/{}/smaps_rollup", pid)).value();
  return std::stod(totals.substr(totals.find("\nPss:") + 5));
}

void report(const std::string& title, const std::string& result) {
  writeFully(STDOUT_FILENO, formatted("{:44} {}\n", title, result));
}

void race(const std::string& title, int rounds, const std::vector<Contender>& contenders,
          const std::string& unit) {
  std::vector<std::vector<double>> samples(contenders.size());
  std::vector<size_t> order(contenders.size());
  std::iota(order.begin(), order.end(), 0);
  std::mt19937 random(std::random_device{}());
  for (int round = 0; round < rounds; ++round) {
    // In a fixed order, one would always follow a daemon that is still at work.
    std::ranges::shuffle(order, random);
    for (const size_t index : order) {
      settle();
      samples[index].push_back(contenders[index].sample());
    }
  }
  Words ratios;
  Words results;
  for (size_t index = 0; index < contenders.size(); ++index) {
    const double value = median(samples[index]);
    results.push_back(formatted("{} {:.{}f}", contenders[index].name, value, value < 100 ? 2 : 0));
    if (index > 0)
      ratios.push_back(
          formatted("{:5.2f} x {}", median(samples[0]) / value, contenders[index].name));
  }
  report(title, formatted("{}   ({} {})", joined(ratios, ", "), joined(results, ", "), unit));
}

Arena::Arena() : root_(std::filesystem::temp_directory_path() / "bg-bench-XXXXXX") {
  if (mkdtemp(root_.data()) == nullptr) throw SystemError("create", root_);
  for (const char* variable : {"HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"}) {
    setenv(variable, root_.c_str(), 1);
  }
  setenv("TS_SOCKET", path("tsp").c_str(), 1);
  setenv("TMPDIR", root_.c_str(), 1);
  setenv("NQDIR", path("nq").c_str(), 1);
  setenv("BG_OWNER", "bench", 1);
  unsetenv("BG_ON_COMPLETE");
  useStore("store");
  run({"bg-run", "--wait", "true"});
  run({"tsp", "-S", "1000"});  // bg starts every task at once, so tsp must too.
  if (!installed("pueued")) return;
  pueued_ = spawn({"pueued"});
  shell("for try in {1..500}; do pueue parallel 1000 && exit; sleep 0.01; done; exit 1");
}

Arena::~Arena() {
  for (const Words& stop : {Words{"bg-kill", "--all"}, Words{"tsp", "-K"}})
    waitpid(spawn(stop), nullptr, 0);
  if (hasPueue()) {
    kill(pueued_, SIGTERM);
    waitpid(pueued_, nullptr, 0);
  }
  setenv("TMPDIR", parentOf(root_).c_str(), 1);
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

void Arena::useStore(const std::string& name) const {
  setenv("BG_HOME", path(name).c_str(), 1);
}

}  // namespace bg::bench
