#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "runtime/process/process.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "tests/bench/rows.hpp"

namespace bg::bench {
namespace {

Contender timing(const std::string& name, const std::vector<Words>& commands) {
  return {name, [commands] {
            return millisOf([&] {
              for (const Words& command : commands) run(command);
            });
          }};
}

/// Gives a contender a store of its own, which the bg-run at `maker` creates.
Contender timingInStore(const Arena& arena, const std::string& name, const std::string& maker,
                        const Words& command) {
  const auto inStore = [&arena, name](const Words& words) {
    arena.useStore(name);
    const double millis = millisOf([&] { run(words); });
    arena.useStore("store");
    return millis;
  };
  inStore({maker, "--wait", "true"});
  return {name, [inStore, command] { return inStore(command); }};
}

/// The last release, with these arguments to its bg-run.
Contender timingRelease(const Arena& arena, Words arguments) {
  const std::string launcher = environmentValue("BG_BENCH_RELEASE") + "/bg-run";
  arguments.insert(arguments.begin(), launcher);
  return timingInStore(arena, "43b8983", launcher, arguments);
}

/// The time until 8 processes have each run `command` 50 times. Throws if one run fails.
double submitAtOnce(const Words& command) {
  return millisOf([&] {
    std::vector<int> submitters;
    for (int submitter = 0; submitter < 8; ++submitter) {
      submitters.push_back(fork());
      if (submitters.back() != 0) continue;
      for (int launches = 0; launches < 50; ++launches) {
        int status = 0;
        if (waitpid(spawn(command), &status, 0) < 0 || status != 0) _exit(1);
      }
      _exit(0);
    }
    for (const int pid : submitters) reap(pid);
  });
}

std::vector<int> pidsIn(const std::string& lines) {
  std::vector<int> pids;
  for (const std::string_view line : split(lines, '\n'))
    pids.push_back(std::stoi(std::string(line)));
  return pids;
}

double meanPss(const std::vector<int>& pids) {
  double total = 0;
  for (const int pid : pids) total += pssOf(pid);
  return total / static_cast<double>(pids.size());
}

}  // namespace

void launch(const Arena& arena) {
  std::vector contenders{timing("bg", {{"bg-run", "true"}}), timing("tsp", {{"tsp", "true"}}),
                         timing("nq", {{"nq", "-c", "true"}}),
                         timingInStore(arena, "bare", "bg-run", {"bg-bare", "true"}),
                         timingRelease(arena, {"true"})};
  if (arena.hasPueue()) contenders.push_back(timing("pueue", {{"pueue", "add", "true"}}));
  race("launch true", 300, contenders);
}

void launchAndWait(const Arena& arena) {
  race("launch and wait, one command", 300,
       {timing("bg", {{"bg-run", "--wait", "true"}}), timing("tsp", {{"tsp", "-f", "true"}}),
        timingRelease(arena, {"--wait", "true"})});
  race("launch and wait, two commands", 300,
       {timing("bg", {{"bg-run", "true"}, {"bg-wait", "last"}}),
        timing("tsp", {{"tsp", "true"}, {"tsp", "-w"}}),
        timing("nq", {{"nq", "-c", "true"}, {"nq", "-w"}})});
  if (!arena.hasPueue()) return;
  const Contender pueue = timing("pueue", {{"pueue", "add", "true"}, {"pueue", "wait"}});
  report("  the same in pueue",
         formatted("{:.0f} ms", median({pueue.sample(), pueue.sample(), pueue.sample()})));
}

void status(const Arena& arena) {
  // A task is added each round, untimed, so that bg's log is met at every length.
  const auto ofNewTask = [](const Words& launch, const Words& look) {
    return [launch, look] {
      Words command = look;
      command.push_back(capture(launch));
      settle();
      return millisOf([&] { run(command); });
    };
  };
  std::vector<Contender> contenders{{"bg", ofNewTask({"bg-run", "true"}, {"bg-status"})},
                                    {"tsp", ofNewTask({"tsp", "true"}, {"tsp", "-s"})}};
  if (arena.hasPueue()) {
    run({"pueue", "add", "true"});
    contenders.push_back(timing("pueue", {{"pueue", "status"}}));
  }
  race("status of one task", 300, contenders);
}

void submitters(const Arena& /*arena*/) {
  const auto sample = [](const Words& command, const std::string& drain) {
    return [command, drain] {
      const double millis = submitAtOnce(command);
      shell(drain);
      return millis;
    };
  };
  race("400 launches from 8 submitters", 7,
       {{"bg", sample({"bg-run", "true"}, "bg-wait --all")},
        {"tsp", sample({"tsp", "true"}, "tsp -w; tsp -C")}});
}

void output(const Arena& /*arena*/) {
  const auto sample = [](Words command, const Words& writer, const Words& wait,
                         const std::string& clean) {
    command.insert(command.end(), writer.begin(), writer.end());
    return [command, wait, clean] {
      const double millis = timing("", {command, wait}).sample();
      shell(clean);
      return millis;
    };
  };
  for (const Words& writer :
       {Words{"head", "-c", "256M", "/dev/zero"},
        Words{"dd", "if=/dev/zero", "bs=128k", "count=2048", "status=none"}}) {
    race("256 MiB of output from " + writer[0], 15,
         {{"bg", sample({"bg-run"}, writer, {"bg-wait", "last"}, "bg-clean last")},
          {"tsp", sample({"tsp"}, writer, {"tsp", "-w"}, "rm $(tsp -o)")}});
  }
  const Words lines{"seq", "30000000"};
  const Words wait{"bg-wait", "last"};
  race("30 million lines, with --timestamps and without", 9,
       {{"--timestamps", sample({"bg-run", "--timestamps"}, lines, wait, "bg-clean last")},
        {"without", sample({"bg-run"}, lines, wait, "bg-clean last")}});
}

void memory(const Arena& /*arena*/) {
  const std::vector<int> supervisors = pidsIn(
      shell("for i in {1..100}; do bg-status --field supervisorPid $(bg-run sleep 600); done"));
  const std::vector<int> sleeps =
      pidsIn(shell(R"sh(for i in {1..100}; do tsp sleep 600; done >$TMPDIR/jobs
    sleep 1; for job in $(cat $TMPDIR/jobs); do tsp -p $job; done)sh"));
  std::vector<int> clients;
  clients.reserve(sleeps.size());
  for (const int pid : sleeps) clients.push_back(findProcess(pid).value().parent);
  race("memory per idle task (PSS, 100 tasks)", 1,
       {{"bg", [&] { return meanPss(supervisors); }}, {"tsp", [&] { return meanPss(clients); }}},
       "KiB");
  for (const int pid : sleeps) kill(pid, SIGTERM);
  report("  wake-ups of those 100 in 3 s", shell(R"sh(
    count() { bg-status --status running --field supervisorPid | while read -r pid; do
      grep ctxt /proc/$pid/status; done | awk '{ total += $2 } END { print total }'; }
    before=$(count); sleep 3; echo $(($(count) - before)))sh"));
}

void queue(const Arena& arena) {
  const auto sample = [](const Words& add, const Words& wait) {
    return [add, wait] {
      return millisOf([&] {
        for (int task = 0; task < 1000; ++task) run(add);
        run(wait);
      });
    };
  };
  run({"tsp", "-S", "2"});
  race("1,000 tasks through a queue of 2", 3,
       {{"bg", sample({"bg-run", "-q", "q", "-j", "2", "true"}, {"bg-wait", "--all"})},
        {"tsp", sample({"tsp", "true"}, {"bash", "-c", "tsp -w; tsp -C"})}});
  if (!arena.hasPueue()) return;
  run({"pueue", "parallel", "2"});
  report("  the same in pueue",
         formatted("{:.0f} ms", sample({"pueue", "add", "true"}, {"pueue", "wait"})()));
}

}  // namespace bg::bench
