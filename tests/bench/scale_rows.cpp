#include <poll.h>
#include <sys/stat.h>

#include "runtime/process/child.hpp"
#include "store/base/error.hpp"
#include "tests/bench/rows.hpp"

namespace bg::bench {
namespace {

std::string sql(const std::string& statements) {
  return capture(
      {"sqlite3", "-cmd", ".timeout 5000", environmentValue("BG_HOME") + "/tasks.db", statements});
}

/// Fills the store with copies of its one finished task, which was delivered and collected.
void copyFirstTask(int count) {
  const std::string columns =
      sql("SELECT group_concat(name) FROM pragma_table_info('tasks')"
          " WHERE name NOT IN ('seq', 'id', 'end_order')");
  // An odd multiplier scatters the ids, and repeats none.
  sql(
      formatted("PRAGMA cache_size = -500000; INSERT OR IGNORE INTO tasks (id, end_order, {0})"
                " SELECT printf('b%08x', value * 2654435761 % 4294967296), value, {0}"
                " FROM generate_series(2, {1}), (SELECT * FROM tasks WHERE seq = 1)",
                columns, count));
}

/// The mean time from the start of one task to the start of the next, over the first 100.
double handOverMillis(int waiting) {
  shell(formatted(R"sh(bg-queue q --pause
    for ((i = 0; i < {}; i++)); do bg-run -q q true; done >$TMPDIR/ids
    last=$(sed -n 101p $TMPDIR/ids)
    bg-queue q --resume; bg-wait $last; bg-kill --queue q)sh",
                  waiting));
  return std::stod(
      sql("SELECT (max(start_time) - min(start_time)) / 100.0"
          " FROM (SELECT start_time FROM tasks WHERE queue = 'q' ORDER BY seq LIMIT 101)"));
}

}  // namespace

void wake(const Arena& arena) {
  const std::string gate = arena.path("gate");
  mkfifo(gate.c_str(), 0600);
  const auto exitToInbox = [&] {
    run({"bg-inbox"});
    run({"bg-run", "cat", gate});
    Fd release = openFile(gate, O_WRONLY);
    const Pipe printed = makePipe();
    const int inbox = spawn({"bg-inbox", "--wait"}, printed.writer.get());
    awaitSleep(inbox);
    const double millis = millisOf([&] {
      release.close();
      pollfd line{printed.reader.get(), POLLIN, 0};
      poll(&line, 1, -1);
    });
    reap(inbox);
    return millis;
  };
  race("task's exit to bg-inbox --wait printing", 200,
       {{"wake", exitToInbox}, {"launch", [] {
                                  return millisOf([] { run({"bg-run", "true"}); });
                                }}});
  report("  wake-ups of a blocked waiter in 3 s", shell(R"sh(
    bg-inbox >/dev/null; bg-inbox --wait & sleep 0.5
    count() { awk '/ctxt/ { total += $2 } END { print total }' /proc/$!/status; }
    before=$(count); sleep 3; echo $(($(count) - before)); kill $!)sh"));
}

void history(const Arena& arena) {
  for (const int count : {100, 1'000'000}) {
    arena.useStore(std::to_string(count));
    run({"bg-run", "--wait", "true"});
    copyFirstTask(count);
  }
  run({"sync"});
  long peakKib = 0;
  const double millis = millisOf([&] { peakKib = run({"bg-status", "--all", "--json"}); });

  const auto compare = [&](const std::string& title, const Words& command) {
    const auto in = [&](const std::string& store) {
      return [&, store] {
        arena.useStore(store);
        return millisOf([&] { run(command); });
      };
    };
    race(title + ", 1,000,000 finished tasks", 200,
         {{"1,000,000", in("1000000")}, {"100", in("100")}});
  };
  compare("status", {"bg-status", "b3c6ef362"});
  compare("list", {"bg-status"});
  compare("owner's list", {"bg-status", "--owner", "bench", "--recent"});
  compare("failures", {"bg-status", "--status", "failed"});
  compare("one queue", {"bg-status", "--queue", "q"});
  compare("since now", {"bg-status", "--since", "0s"});
  compare("empty inbox", {"bg-inbox"});
  race("  empty inbox beside status", 200,
       {{"inbox", [] { return millisOf([] { run({"bg-inbox"}); }); }},
        {"status", [] { return millisOf([] {
                          run({"bg-status", "b3c6ef362"});
                        }); }}});
  compare("launch", {"bg-run", "true"});
  report("--all --json, 1,000,000 tasks",
         formatted("{:.1f} MiB at most, {:.1f} s", static_cast<double>(peakKib) / 1024,
                   millis / 1000));
}

void tail(const Arena& /*arena*/) {
  const auto lastLines = [](const std::string& size) {
    const std::string id =
        capture({"bg-run", "-c", "yes a line of ordinary length | head -c " + size});
    run({"bg-wait", id});
    return [id] { return millisOf([&] { run({"bg-logs", "-n", "10", id}); }); };
  };
  const std::vector<Contender> logs{{"1 GiB", lastLines("1G")}, {"1 KiB", lastLines("1K")}};
  run({"sync"});
  race("last 10 lines of a 1 GiB log", 200, logs);
}

void handOver(const Arena& arena) {
  int stores = 0;
  const auto with = [&](int waiting) {
    return [&, waiting] {
      arena.useStore("queue" + std::to_string(++stores));
      return handOverMillis(waiting);
    };
  };
  race("a queue's turn, 5,000 waiting", 3, {{"5,000", with(5000)}, {"101", with(101)}});
}

void crowd(const Arena& /*arena*/) {
  // All read one FIFO, whose only writer then closes. A user namespace has its own inotify limit.
  report("5,000 tasks ending together", shell(R"sh(
    cat >$TMPDIR/crowd <<'END'
    echo 128 >/proc/sys/user/max_inotify_instances
    ulimit -n 1024; mkfifo $TMPDIR/gate; exec 3<>$TMPDIR/gate
    for i in {1..5000}; do bg-run cat $TMPDIR/gate; done >/dev/null
    bg-wait --all 3>&- & sleep 3
    start=${EPOCHREALTIME/./}; exec 3>&-; wait $!
    millis=$(((${EPOCHREALTIME/./} - start) / 1000))
    sqlite3 $BG_HOME/tasks.db "SELECT sum(status = 'completed') || ' completed, ' || sum(notified) ||
      ' notified, in $millis ms' FROM tasks WHERE seq > 1"
END
    if unshare -r true; then unshare -r bash -e $TMPDIR/crowd; else echo 'skipped: no user namespaces'; fi)sh"));
}

}  // namespace bg::bench
