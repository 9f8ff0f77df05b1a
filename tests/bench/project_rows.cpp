#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "store/base/clock.hpp"
#include "store/base/error.hpp"
#include "store/base/file.hpp"
#include "store/base/strings.hpp"
#include "tests/bench/rows.hpp"

namespace bg::bench {
namespace {

constexpr int kServices = 10;
constexpr int kFirstPort = 17000;

bool listens(int port) {
  const Fd client(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const sockaddr_in address{AF_INET, htons(static_cast<uint16_t>(port)), {htonl(INADDR_LOOPBACK)}};
  return connect(client.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

/// The peers do not say when a service is ready, so all three are timed by connecting.
void awaitServices() {
  const Instant deadline = now() + 30s;
  for (int service = 0; service < kServices; ++service) {
    while (!listens(kFirstPort + service * 100)) {
      if (now() > deadline) throw Error("A service does not listen");
      std::this_thread::sleep_for(1ms);
    }
  }
}

struct Runner {
  std::string name;
  Words command;

  [[nodiscard]] int start() const {
    const int pid = spawn(command);
    awaitServices();
    if (name == "bg") reap(pid);
    return pid;
  }

  void stop(int pid) const {
    if (name == "bg") {
      run({"bg-down"});
      return;
    }
    kill(pid, SIGTERM);
    waitpid(pid, nullptr, 0);
  }

  [[nodiscard]] double memory(int pid) const {
    if (name != "bg") return pssOf(pid);
    const std::string pids =
        capture({"bg-status", "--status", "running", "--field", "supervisorPid"});
    double total = 0;
    for (const std::string_view supervisor : split(pids, '\n'))
      total += pssOf(std::stoi(std::string(supervisor)));
    return total;
  }
};

void compareRunners() {
  std::vector<Contender> times;
  std::vector<Contender> sizes;
  for (const Runner& runner :
       {Runner{"bg", {"bg-up"}}, Runner{"foreman", {"foreman", "start"}},
        Runner{"supervisord", {"supervisord", "-n", "-c", "supervisord.conf"}}}) {
    times.push_back({runner.name, [runner] {
                       int pid = 0;
                       const double millis = millisOf([&] { pid = runner.start(); });
                       runner.stop(pid);
                       return millis;
                     }});
    sizes.push_back({runner.name, [runner] {
                       const int pid = runner.start();
                       settle();
                       const double size = runner.memory(pid);
                       runner.stop(pid);
                       return size;
                     }});
  }
  race("ten services, until all listen", 5, times);
  race("  the runner's memory (PSS)", 1, sizes, "KiB");
}

Contender fileOf(int tasks) {
  const std::string path = formatted("of-{}/bg.toml", tasks);
  shell(formatted(
      R"sh(mkdir of-{0}; for n in $(seq {0}); do echo "task.t$n.run = ['true']"; done >{1})sh",
      tasks, path));
  return {std::to_string(tasks), [path] {
            return millisOf([&] { run({"bg-up", "--wait", "--file", path}); });
          }};
}

}  // namespace

void project(const Arena& arena) {
  const std::string before = currentDirectory();
  if (chdir(arena.path("").c_str()) != 0) throw SystemError("enter", arena.path(""));
  shell(formatted(R"sh(echo PORT={0} >.env; echo '[supervisord]' >supervisord.conf
    for n in $(seq 0 {1}); do
      echo "s$n: nc -lk 127.0.0.1 \$PORT" >>Procfile
      printf '[program:s%d]\ncommand=nc -lk 127.0.0.1 %d\n' $n $(({0} + n * 100)) >>supervisord.conf
    done)sh",
                  kFirstPort, kServices - 1));
  compareRunners();
  run({"bg-up"});
  report("  wake-ups of those ten in 3 s", shell(R"sh(
    count() { for pid in $(bg-status --status running --field supervisorPid); do
      grep ctxt /proc/$pid/status; done | awk '{ total += $2 } END { print total }'; }
    before=$(count); sleep 3; echo $(($(count) - before)))sh"));
  const auto timing = [](const std::string& program) {
    return Contender{program, [program] { return millisOf([&] { run({program}); }); }};
  };
  race("bg-up with nothing to do", 200, {timing("bg-up"), timing("bg-status")});
  run({"bg-down"});
  race("a file of 1,000 tasks, and one of 100", 3, {fileOf(1000), fileOf(100)});
  if (chdir(before.c_str()) != 0) throw SystemError("enter", before);
}

}  // namespace bg::bench
