// bg-bare COMMAND...: the least that keeps bg's first promise, as a floor for the benchmark. It
// forks, records the task in the existing store $BG_HOME, syncs, and waits for the command's exec.
// Nothing supervises the command or records its end.

#include <err.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>

namespace {

using Text = std::unique_ptr<char, void (*)(void*)>;

/// Each launch reads the whole log, so it is kept as short as bg keeps it.
int keepLogShort(void* /*unused*/, sqlite3* database, const char* name, int frames) {
  if (frames <= 48) return SQLITE_OK;
  return sqlite3_wal_checkpoint_v2(database, name, SQLITE_CHECKPOINT_TRUNCATE, nullptr, nullptr);
}

void record(const char* home, const char* program, pid_t pid) {
  const Text path(sqlite3_mprintf("%s/tasks.db", home), sqlite3_free);
  const Text insert(
      sqlite3_mprintf(
          "PRAGMA synchronous = FULL;"
          "INSERT INTO tasks (id, name, command, argv, cwd, owner, status, phase, pid, create_time,"
          " output_path) VALUES ('b' || lower(hex(randomblob(4))), %Q, %Q, '[]', '/', 'bench',"
          " 'running', 'active', %d, unixepoch() * 1000, '/dev/null')",
          program, program, pid),
      sqlite3_free);
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2(path.get(), &opened, SQLITE_OPEN_READWRITE, nullptr);
  const std::unique_ptr<sqlite3, int (*)(sqlite3*)> database(opened, sqlite3_close);
  if (status != SQLITE_OK) errx(1, "Cannot open %s: %s", path.get(), sqlite3_errmsg(opened));
  sqlite3_db_config(opened, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  sqlite3_wal_hook(opened, keepLogShort, nullptr);
  if (sqlite3_exec(opened, insert.get(), nullptr, nullptr, nullptr) != SQLITE_OK)
    errx(1, "Cannot record the task: %s", sqlite3_errmsg(opened));
}

}  // namespace

int main(int argc, char** argv) {
  const char* home = std::getenv("BG_HOME");
  if (argc < 2 || home == nullptr) errx(2, "Usage: BG_HOME=STORE bg-bare COMMAND...");
  std::array<int, 2> gate{};
  std::array<int, 2> failure{};
  if (pipe2(gate.data(), O_CLOEXEC) != 0 || pipe2(failure.data(), O_CLOEXEC) != 0)
    err(1, "Cannot make a pipe");
  char byte = 0;
  const pid_t pid = fork();
  if (pid < 0) err(1, "Cannot fork");
  if (pid == 0) {
    close(gate[1]);
    if (read(gate[0], &byte, 1) == 1) execvp(argv[1], argv + 1);
    _exit(write(failure[1], &byte, 1) == 1 ? 127 : 1);
  }
  close(failure[1]);
  record(home, argv[1], pid);
  if (write(gate[1], &byte, 1) != 1 || read(failure[0], &byte, 1) != 0)
    errx(1, "Cannot start %s", argv[1]);
  std::printf("%d\n", pid);
}
