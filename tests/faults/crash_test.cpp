#include "store/base/fields.hpp"
#include "tests/faults/faulty.hpp"

namespace bg::test {
namespace {

class Crashes : public Faulty {
 public:
  /// `least` guards against a run that passes because nothing was injected.
  void everywhere(const std::string& scenario, int least) {
    SKIP_UNLESS(canTrace(), "strace cannot trace here");
    const std::string report = out("traced_supervisors; case " + scenario +
                                       " in *supervisor) ;; *runner) traced_runners ;; *) "
                                       "PATH=$BIN:$PATH ;; esac; crash_everywhere " +
                                       scenario + ' ' + std::to_string(testStride()),
                                   9min);
    INFO(report);
    CHECK(toInteger(report) >= least / static_cast<int>(testStride()));
  }
};

}  // namespace

TEST_CASE_METHOD(Crashes, "the promises hold at every crash point of bg-run") {
  everywhere("launcher", 15);
}

TEST_CASE_METHOD(Crashes, "the promises hold at every crash point of a migration") {
  everywhere("first_launch", 60);
}

TEST_CASE_METHOD(Crashes, "the promises hold at every crash point of a supervisor") {
  everywhere("supervisor", 50);
}

TEST_CASE_METHOD(Crashes,
                 "the promises hold at every crash point of a supervisor that is stopping") {
  everywhere("stopping_supervisor", 30);
}

TEST_CASE_METHOD(Crashes, "the promises hold at every crash point of bg-kill") {
  everywhere("killer", 8);
}

TEST_CASE_METHOD(Crashes, "the promises hold at every crash point of a reader") {
  everywhere("reader", 20);
}

TEST_CASE_METHOD(Crashes,
                 "the promises hold for each item at every crash point of a batch's launch") {
  everywhere("batch_launcher", 15);
}

TEST_CASE_METHOD(Crashes,
                 "the promises hold for each item at every crash point of a batch's runner") {
  everywhere("batch_runner", 30);
}

TEST_CASE_METHOD(Crashes, "the promises hold at every crash point of a durable launch") {
  everywhere("durable_launcher", 15);
}

TEST_CASE_METHOD(Crashes,
                 "the promises hold at every crash point of a revival, with eight more racing") {
  everywhere("reviver", 25);
}

TEST_CASE_METHOD(Crashes, "no alert is lost at every crash point of its supervisor") {
  everywhere("alerting_supervisor", 40);
}

TEST_CASE_METHOD(Crashes, "no alert is lost at every crash point of its reader") {
  everywhere("alert_reader", 10);
}

TEST_CASE_METHOD(Faulty, "the checker catches each broken promise") {
  const auto verdict = [&](const std::string& name, const std::string& misdeed) {
    return out("broken() { " + misdeed + "; }; in_new_store " + name + " run_and_check broken");
  };
  CHECK(verdict("sound", "bg-run -c \"$FINISHES\" >printed").empty());
  CHECK_THAT(verdict("unrecorded", "BG_TASK_ID=b00000000 sh -c \"$FINISHES\""),
             contains("1: b00000000 has no row"));
  CHECK_THAT(verdict("guessed", "bg-run -c \"$STARTS; kill \\$!\""), contains("did not finish"));
  CHECK_THAT(verdict("survivor", "sleep 99 & echo $! >pids"), contains("3: still alive"));
  CHECK_THAT(verdict("unheard", "bg-run -w bg-report --alert x; bg-inbox; check_alerts"),
             contains("is lost"));
  CHECK_THAT(verdict("swallowed", "ended $(bg-run false); bg-inbox --ack last"),
             contains("was not handed over"));
}

TEST_CASE_METHOD(
    Faulty, "a row is synced before its id and its command, and its end before any notification") {
  SKIP_UNLESS(canTrace(), "strace cannot trace here");
  finish("first", "--no-notify true");
  // Calls are listed as they complete, and a sync is slowed so that whatever fails to wait for it
  // comes out ahead.
  const std::string order = out(R"sh(cp /bin/true command; cp /bin/true hook
    strace -f -y -z -qq -o trace -e trace=pwrite64,fsync,fdatasync,write,execve -e inject=fsync,fdatasync:delay_enter=200ms \
      bash -c 'strict; bg-inbox --follow --peek --limit 1 >inbox &
               bg-run --on-complete ./hook -c "./command; gate go" >id; release go; wait $!'
    sed -nE 's/.*pwrite64.*-wal>.*/log/p; s/.*f(data)?sync.*-wal>.*/sync/p; s/.*write\(1<.*\/(id|inbox)>.*/\1/p
             s/.*execve\("\.\/(command|hook)".*/\1/p' trace | uniq | paste -sd' ')sh");
  set("order", order);
  INFO(order);
  CHECK(code("[[ $order =~ ^'log sync '('id command'|'command id')' log sync '(inbox|hook) ]]") ==
        0);
  CHECK_THAT(order, contains("inbox") && contains("hook"));
}

TEST_CASE_METHOD(Faulty, "the store's folder is synced with a new log") {
  SKIP_UNLESS(canTrace(), "strace cannot trace here");
  const std::string launch =
      R"sh(strace -y -qq -o trace -e signal=none -e trace=fsync,fdatasync bg-run -w true
    sed -E 's/.*-wal>.*/log/; s/.*sync.*/folder/' trace | paste -sd' ')sh";
  finish("first", "true");
  // The sqlite3 shell deletes the log if it is the last to close.
  out(R"sh(dropLog() { sqlite3 $BG_HOME/tasks.db 'SELECT 1 FROM tasks' && test ! -e $BG_HOME/tasks.db-wal; }
    eventually dropLog)sh");
  CHECK(out(launch) == "log folder log");
}

}  // namespace bg::test
