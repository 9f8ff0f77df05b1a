#include <map>

#include "store/base/format.hpp"
#include "tests/bench/rows.hpp"

namespace bg::bench {
namespace {

std::string listOf(const Arena& arena, int count) {
  std::string path = arena.path("list" + std::to_string(count));
  shell(formatted("seq {} >{}", count, path));
  return path;
}

Contender timedScript(const std::string& name, const std::string& script) {
  return {name, [script] { return millisOf([&] { shell(script); }); }};
}

/// A batch in a store of its own, which waits until it is told to run.
struct WaitingBatch {
  WaitingBatch(const Arena& arena, const std::string& list, const std::string& store) {
    arena.useStore(store);
    run({"bg-queue", "q", "--pause"});
    submitMillis = millisOf([&] {
      peakKib = run({"bg-run", "-q", "q", "-j", "2", "--each", list, "true"});
    });
  }

  double submitMillis = 0;
  long peakKib = 0;
};

/// Runs the first 5,000 items or so of the store's batch, and stops it.
double microsForEachItem() {
  return std::stod(shell(R"sh(bg-queue q --resume; bg-logs -f --item 5000 last; bg-kill last >&2
    sqlite3 $BG_HOME/tasks.db 'SELECT (max(end_time) - min(start_time)) / 5.0
      FROM (SELECT * FROM items ORDER BY task_id, n LIMIT 5000)')sh"));
}

}  // namespace

void batch(const Arena& arena) {
  const std::string list = listOf(arena, 10'000);
  const Contender xargs = timedScript("xargs", "xargs -P2 -n1 true <" + list);
  race("10,000 items, 2 at a time", 7,
       {timedScript("bg", "bg-wait $(bg-run -j 2 --each " + list + " true)"), xargs});
  race("  the same in GNU parallel, and in tsp", 1,
       {timedScript("parallel", "parallel --will-cite -j2 --joblog $TMPDIR/joblog true <" + list),
        xargs,
        // In rounds, since tsp holds no more jobs than it has descriptors for.
        timedScript("tsp",
                    "tsp -S 2; for round in {1..20}; do for n in {1..500}; do tsp -n true; "
                    "done; tsp -w; tsp -C; done")});

  const std::string busy =
      capture({"bg-run", "-j", "2", "--each", listOf(arena, 1'000'000), "true"});
  const auto launchIn = [&](const std::string& store) {
    arena.useStore(store);
    return millisOf([] { run({"bg-run", "--owner", "other", "true"}); });
  };
  race("launch beside a busy batch", 100,
       {{"its store", [&] { return launchIn("store"); }},
        {"another store", [&] { return launchIn("another"); }}});
  arena.useStore("store");
  report("  wake-ups of a blocked inbox in 3 s", shell(R"sh(
    bg-inbox >/dev/null; bg-inbox --wait & sleep 0.5
    count() { awk '/ctxt/ { total += $2 } END { print total }' /proc/$!/status; }
    before=$(count); sleep 3; echo $(($(count) - before)); kill $!)sh"));
  run({"bg-kill", busy});
}

void bigBatch(const Arena& arena) {
  std::map<int, std::string> lists;
  for (const int count : {10'000, 100'000, 1'000'000}) lists[count] = listOf(arena, count);
  int stores = 0;
  long peakKib = 0;
  const auto submit = [&](int count) {
    const WaitingBatch waiting(arena, lists.at(count), std::to_string(++stores));
    peakKib = std::max(peakKib, waiting.peakKib);
    run({"bg-kill", "last"});
    return waiting.submitMillis;
  };
  race("submitting 1,000,000 items", 3,
       {{"1,000,000", [&] { return submit(1'000'000); }},
        {"100,000", [&] { return submit(100'000); }}});
  report("  its peak memory", formatted("{:.1f} MiB", static_cast<double>(peakKib) / 1024));

  std::map<int, std::string> storeOf;
  const auto eachItem = [&](int count) {
    const WaitingBatch waiting(arena, lists.at(count), storeOf[count] = std::to_string(++stores));
    return microsForEachItem();
  };
  race("time for each item, of 1,000,000", 3,
       {{"1,000,000", [&] { return eachItem(1'000'000); }},
        {"10,000", [&] { return eachItem(10'000); }}},
       "µs");
  const auto statusOf = [&](int count) {
    arena.useStore(storeOf.at(count));
    return millisOf([] { run({"bg-status", "last"}); });
  };
  race("status of that batch", 200,
       {{"1,000,000", [&] { return statusOf(1'000'000); }},
        {"10,000", [&] { return statusOf(10'000); }}});
}

}  // namespace bg::bench
