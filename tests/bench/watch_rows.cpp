#include <sys/stat.h>

#include "store/base/file.hpp"
#include "tests/bench/rows.hpp"

namespace bg::bench {

void watch(const Arena& arena) {
  const std::string project = arena.path("project");
  const std::string pipe = arena.path("said");
  shell("git init -q " + project + "; cd " + project +
        "; mkdir -p src/{1..30}/{1..30}; echo '*.log' >.gitignore; touch src/main.c; git add .");
  mkfifo(pipe.c_str(), 0600);
  // A task for each sample, since saves that follow each start at once look like the task's own.
  const auto timeToSignal = [&](const std::function<void(const std::string&)>& cause) {
    const Fd said = openFile(pipe, O_RDWR);
    const std::string id = capture({"bg-run", "--watch", project, "sh", "-c",
                                    "trap 'echo >$0; exit' TERM; sleep 99 & echo >$0; wait", pipe});
    readAll(said.get(), pipe, 1);
    settle();
    const double millis = millisOf([&] {
      cause(id);
      readAll(said.get(), pipe, 1);
    });
    shell("bg-kill " + id + " || true");
    return millis;
  };
  const auto save = [&](const std::string& /*id*/) {
    writeAll(openFile(project + "/src/main.c", O_WRONLY).get(), "saved", "the source");
  };
  const auto restart = [](const std::string& id) { run({"bg-restart", id}); };
  race("save to the stop signal, 900 folders", 20,
       {{"--watch", [&] { return timeToSignal(save); }},
        {"bg-restart", [&] { return timeToSignal(restart); }}});
}

}  // namespace bg::bench
