#include <thread>

#include "store/base/clock.hpp"
#include "store/base/file.hpp"
#include "store/base/format.hpp"
#include "tests/bench/rows.hpp"

namespace bg::bench {
namespace {

/// Of one core, for a task of 100 idle processes.
double samplingPercent(const std::string& limit) {
  const std::string id = capture({"bg-run", "--memory", limit, "bash", "-c",
                                  "for i in {1..100}; do sleep 99 & done; echo up; wait"});
  run({"bg-wait", "--for-output", "up", id});
  const std::string times =
      formatted("/proc/{}/schedstat", capture({"bg-status", "--field", "supervisorPid", id}));
  const auto cpuMillis = [&] { return std::stod(tryReadFile(times).value_or("0")) / 1e6; };
  const double before = cpuMillis();
  const double elapsed = millisOf([] { std::this_thread::sleep_for(20s); });
  const double used = cpuMillis() - before;
  run({"bg-kill", id});
  return 100 * used / elapsed;
}

}  // namespace

void memoryLimit(const Arena& /*arena*/) {
  report("a leak of 100 MB a second",
         shell("id=$(bg-run --memory 200M -c "
               "'while sleep 0.1; do head -c 10M /dev/zero; done | tail');"
               "bg-wait $id >/dev/null || bg-status --field error $id"));
  // Under the first, their resident sizes add up to more than the limit, so shares must be read.
  for (const std::string limit : {"50M", "4G"}) {
    report("sampling 100 processes under " + limit,
           formatted("{:.2f}% of a core", samplingPercent(limit)));
  }
}

}  // namespace bg::bench
