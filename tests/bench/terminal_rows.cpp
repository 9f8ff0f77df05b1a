#include "tests/bench/rows.hpp"

namespace bg::bench {

void terminalOutput(const Arena& arena) {
  const std::string text = arena.path("lines");
  shell("head -c 12M /dev/urandom | base64 >" + text);
  const auto sample = [&text](Words command) {
    command.insert(command.end(), {"cat", text});
    return [command] {
      const double millis = millisOf([&] {
        run(command);
        run({"bg-wait", "last"});
      });
      shell("bg-clean last");
      return millis;
    };
  };
  race("16 MiB of lines through a terminal", 5,
       {{"-i --pty", sample({"bg-run", "-i", "--pty"})},
        {"ordinary", sample({"bg-run"})},
        {"-i", sample({"bg-run", "-i"})},
        {"--pty", sample({"bg-run", "--pty"})}});
}

}  // namespace bg::bench
