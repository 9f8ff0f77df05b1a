#include "store/base/format.hpp"
#include "tests/bench/rows.hpp"

namespace bg::bench {

void search(const Arena& /*arena*/) {
  // Lines as a build and a server print them, and one match at the very end.
  const std::string id = shell(R"sh(
    awk 'BEGIN { for (n = 0; n < 9000; n++) {
      printf "[%d/9000] Building CXX object src/worker/CMakeFiles/server.dir/part%d.cpp.o\n", n, n * 7919 % 9973
      printf "2026-03-14 09:%02d:%02d INFO request %d: forwarded to the cache after %d ms\n", n % 60, n * 7 % 60, n * 31, n % 97
    } }' >$TMPDIR/lines
    bg-run --max-output 2G -c 'while cat $TMPDIR/lines; do :; done | head -c 1G; printf "\nerror: found\n"')sh");
  run({"bg-wait", id});
  const std::string log = capture({"bg-status", "--field", "outputPath", id});
  // Into a pipe, since grep does less for /dev/null.
  const auto timeOf = [](const Words& command) {
    return [command] { return millisOf([&] { capture(command); }); };
  };
  for (const std::string pattern : {"error:", "error|warning|fatal"}) {
    const Contender grep{"grep -nE", timeOf({"grep", "-nE", pattern, log})};
    race(formatted("bg-logs --grep '{}' in 1 GiB", pattern), 5,
         {{"bg", timeOf({"bg-logs", "--grep", pattern, id})}, grep});
    race(formatted("bg-wait --for-output '{}', likewise", pattern), 5,
         {{"bg", timeOf({"bg-wait", "--for-output", pattern, id})}, grep});
  }
  report("  peak memory of bg-logs --grep",
         formatted("{} KiB", run({"bg-logs", "--grep", "error:", "-C", "2", id})));
  const auto printing = [&log](Words launch) {
    launch.insert(launch.end(), {"head", "-c", "256M", log});
    return [launch] {
      const double millis = millisOf([&] { run({"bg-wait", capture(launch)}); });
      shell("bg-clean last");
      return millis;
    };
  };
  race(
      "256 MiB of lines with --alert 'error:'", 15,
      {{"--alert", printing({"bg-run", "--alert", "error:"})}, {"ordinary", printing({"bg-run"})}});
  race("bg-logs --errors in 1 GiB", 5,
       {{"bg", timeOf({"bg-logs", "--errors", id})},
        {"grep -nE", timeOf({"grep", "-nE", "error:", log})}});
}

}  // namespace bg::bench
