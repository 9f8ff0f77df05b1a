#include <algorithm>

#include "store/base/format.hpp"
#include "tests/bench/rows.hpp"

namespace bg::bench {

void sweep(const Arena& /*arena*/) {
  const auto running = [](const std::string& list) {
    // One argument for both, since true loads its locale only when it has exactly one.
    const std::string script = "bg-wait $(bg-run -j 2 " + list + " true {})";
    return [script] { return millisOf([&] { shell(script); }); };
  };
  race("10,000 items as a grid of three parameters", 5,
       {{"grid", running("--grid a=1..10 --grid b=1..10 --grid c=1..100")},
        {"list", running("--each <(seq 10000)")}});
}

void sweepTable(const Arena& arena) {
  // Running a million items would take ten minutes, so their outcomes are written in.
  for (const int count : {100'000, 1'000'000}) {
    arena.useStore(std::to_string(count));
    shell(formatted(R"sh(bg-run --hold --grid a=1..10 --grid b=1..{} true; bg-kill last
      sqlite3 -cmd '.timeout 5000' $BG_HOME/tasks.db "UPDATE items SET status = 'completed',
        exit_code = 0, start_time = 1, end_time = 1 + n % 999, max_rss_kib = 2000,
        telemetry = json_object('loss', n * 7919 % 100003 / 1e5)")sh",
                    count / 10));
  }
  for (const bool sorted : {false, true}) {
    const auto printing = [&](const std::string& store, long& peakKib) {
      return [&arena, &peakKib, sorted, store] {
        arena.useStore(store);
        Words command{"bg-status", "--items", "last", "--csv"};
        if (sorted) command.emplace_back("--sort=loss");
        return millisOf([&] { peakKib = std::max(peakKib, run(command)); });
      };
    };
    long large = 0;
    long small = 0;
    race(sorted ? "the same, sorted" : "--csv of 1,000,000 items", 3,
         {{"1,000,000", printing("1000000", large)}, {"100,000", printing("100000", small)}});
    report("  its peak memory", formatted("{} KiB, and {} KiB for 100,000", large, small));
  }
}

}  // namespace bg::bench
