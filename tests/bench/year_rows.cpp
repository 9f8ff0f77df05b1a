#include "store/base/format.hpp"
#include "tests/bench/rows.hpp"

namespace bg::bench {
namespace {

// Twenty schedules that wait, and one real run of each for the year to copy.
constexpr const char* kSchedules = R"sh(
  for n in {1..20}; do
    bg-run --wait -n job$n --every 1000d echo done >/dev/null
  done)sh";

// job1 runs each minute, job2 to job10 each hour, job11 to job19 each day, and job20 each week.
// Each run leaves 2 KiB. job2 fails once, in the first week, and its script has told of that.
constexpr const char* kYear = R"py(
import os, sqlite3, subprocess
home = os.environ["BG_HOME"]
def connect(): return sqlite3.connect(home + "/tasks.db", timeout=30)
def size(): return int(subprocess.check_output(["du", "-sk", home]).split()[0])
with connect() as store:
    cursor = store.execute("SELECT * FROM tasks WHERE status = 'completed' ORDER BY seq")
    names = [column[0] for column in cursor.description]
    runs = [dict(zip(names, row), seq=None) for row in cursor]
store.close()
insert = f"INSERT INTO tasks VALUES ({', '.join(':' + name for name in names)})"
first_day, count, largest, output = runs[0]["end_time"] - 365 * 86400000, 100, 0, b"x" * 2048
for day in range(365):
    with connect() as store:
        for minute in range(1440):
            for run in runs[:1 if minute % 60 else 10 if minute else 19 if day % 7 else 20]:
                count += 1
                time = first_day + (day * 1440 + minute) * 60000
                row = dict(run, id=f"b{count * 2654435761 % 2**32:08x}", end_order=count,
                           create_time=time, start_time=time, end_time=time, bytes_written=len(output))
                if (run["name"], day, minute) == ("job2", 3, 0):
                    row.update(status="failed", exit_code=1, error="Exited with code 1", notify_on_completion=1, notified=1, collected=0)
                store.execute(insert, row)
                with open(f"{home}/output/{row['id']}.output", "wb") as file: file.write(output)
    store.close()
    subprocess.check_call("bg-clean --quiet --keep-each 100 --max-size 8M".split())
    largest = max(largest, size())
print(f"{count - 100} runs; after each cleaning at most {largest / 1024:.1f} of 8 MiB")
)py";

}  // namespace

void year(const Arena& arena) {
  for (const char* store : {"new", "store"}) {
    arena.useStore(store);
    shell(kSchedules);
  }
  report("a year of twenty schedules", capture({"python3", "-c", kYear}));
  report("  output kept of the one failure",
         shell("bg-logs $(bg-status --all --status failed --ids) | wc -c") + " bytes");
  for (const Words& command :
       {Words{"bg-status"}, Words{"bg-status", "job1"}, Words{"bg-run", "true"}}) {
    const auto in = [&](const char* store) {
      return Contender{store, [&arena, command, store] {
                         arena.useStore(store);
                         return millisOf([&] { run(command); });
                       }};
    };
    race(formatted("  {} {}", command[0], command.size() > 1 ? command[1] : ""), 300,
         {in("store"), in("new")});
  }
  for (const char* store : {"new", "store"}) {
    arena.useStore(store);
    report(formatted("  a waiting schedule in {}", store), shell(R"sh(
      pids=$(bg-status --status running --field supervisorPid)
      count() { for pid in $pids; do grep ctxt /proc/$pid/status; done | awk '{ total += $2 } END { print total }'; }
      before=$(count); sleep 1; echo -n "$(($(count) - before)) wake-ups in 1 s, "
      for pid in $pids; do grep ^Pss: /proc/$pid/smaps_rollup; done | awk '{ total += $2 } END { print total / NR " KiB" }'
      bg-kill --all)sh"));
  }
}

}  // namespace bg::bench
