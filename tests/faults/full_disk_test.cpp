#include "tests/faults/faulty.hpp"

namespace bg::test {
namespace {

class SmallDisk : public Faulty {
 public:
  /// Runs the script with a new store on a real disk of 8 MiB.
  std::string onSmallDisk(const std::string& script) {
    set("script", R"sh(mkdir disk; mount -t tmpfs -o size=8m none disk
      export BG_HOME=$PWD/disk/store
      used() { df -k --output=used disk | tail -1; }
      fill() { exits 1 cat /dev/zero >>disk/other 2>/dev/null; }
      )sh" + script);
    return out("unshare -rm bash -c \"strict; $script\"", 180s);
  }
};

}  // namespace

TEST_CASE_METHOD(SmallDisk, "a task that fills a new store's disk ends truly, and can be cleaned") {
  SKIP_UNLESS(canMount(), "no mount namespace can be made here");
  CHECK(onSmallDisk(R"sh(idle=$(bg-run sleep 99); hog=$(bg-run -c 'gate go; exec yes')
    a=$(bg-run --on-complete 'touch hooked' seq 3000000); bg-wait $a; eventually test -e hooked
    sql "SELECT status, bytes_written + bytes_dropped FROM tasks WHERE id = '$a' AND bytes_dropped"
    release go; eventually not is $hog bytesDropped 0
    exits 1 bg-store check | grep -c 'disk of .* is full'
    exits 125 bg-run touch ran 2>refusal; grep -c 'disk is full' refusal
    bg-kill $idle $hog; bg-status --field status $idle $hog
    bg-clean $a; bg-store check >&2; bg-run -w echo again; test ! -e ran)sh") ==
        "completed|22888896\n1\n1\nkilled\nkilled\nagain");
}

TEST_CASE_METHOD(SmallDisk, "ends are recorded while another program takes all the room it can") {
  SKIP_UNLESS(canMount(), "no mount namespace can be made here");
  CHECK(onSmallDisk(R"sh(for n in 1 2 3; do bg-run -n t$n sleep 99; done >/dev/null
    for n in 1 2 3; do
      sql 'SELECT 1 FROM tasks LIMIT 0'  # As the last client, it deletes the log and its index.
      fill; pid=$(field t$n supervisorPid); bg-kill t$n; eventually not alive $pid
      sql "SELECT status FROM tasks WHERE name = 't$n'"; bg-status >/dev/null
    done)sh") == "killed\nkilled\nkilled");
}

TEST_CASE_METHOD(SmallDisk, "reading and cleaning need neither free space nor the reserve") {
  SKIP_UNLESS(canMount(), "no mount namespace can be made here");
  CHECK(onSmallDisk(R"sh(a=$(bg-run seq 99999); bg-wait $a; eventually not processes_of_store
    sql 'SELECT 1 FROM tasks LIMIT 0'; rm $BG_HOME/reserve; fill
    field $a status; bg-logs -n 1 $a; exits 1 bg-store check | grep -c 'disk of .* is full'
    bg-clean --all; bg-status --all --ids; sql 'PRAGMA integrity_check')sh") ==
        "completed\n99999\n1\nok");
}

TEST_CASE_METHOD(SmallDisk, "a full disk whose blocks are smaller than a page crashes nothing") {
  out("truncate -s 10M image; mkdir disk");
  SKIP_UNLESS(code("unshare -m sh -c 'mkfs.ext4 -q -b 1024 -m 0 image && mount image disk'") == 0,
              "no disk image can be mounted here");
  set("script", R"sh(mount image disk; export BG_HOME=$PWD/disk/store
    a=$(bg-run seq 99999); bg-wait $a; eventually not processes_of_store
    sql 'SELECT 1 FROM tasks LIMIT 0'; rm $BG_HOME/reserve; head -c 16k /dev/zero >disk/little
    exits 1 cat /dev/zero >disk/other 2>/dev/null; sync -f disk; rm disk/little; sync -f disk
    field $a status; bg-clean --all; bg-status --all --ids)sh");
  CHECK(out("unshare -m bash -c \"strict; $script\"") == "completed");
}

TEST_CASE_METHOD(SmallDisk, "a list that is too big for the disk leaves the disk as it was") {
  SKIP_UNLESS(canMount(), "no mount namespace can be made here");
  set("list", GENERATE("seq 3000000", "seq -f %0400g 50000", "seq -f %09000g 2000"));
  CHECK(onSmallDisk(R"sh(bg-run -w true; eventually not processes_of_store; before=$(used)
    $list >list; exits 125 bg-run --each list touch ran 2>refusal; grep -c 'disk is full' refusal
    (($(used) <= before)); sql 'SELECT count(*) FROM items'; bg-store check >&2; test ! -e ran)sh") ==
        "1\n0");
}

TEST_CASE_METHOD(SmallDisk, "clean frees a list that filled the disk with a log it cannot empty") {
  SKIP_UNLESS(canMount(), "no mount namespace can be made here");
  CHECK(onSmallDisk(R"sh(bg-run -w true; eventually not processes_of_store
    for n in {1..12}; do
      echo "INSERT INTO items (task_id, n, value) SELECT 'b00000001', $n * 1e5 + value, value
        FROM generate_series(1, 25000);"
    done | exits 1 sql -cmd '.dbconfig no_ckpt_on_close on' &>/dev/null
    fill; bg-clean --older-than 1d; (($(used) < 1000)); bg-store check >&2; bg-status --ids | wc -l)sh") ==
        "1");
}

TEST_CASE_METHOD(SmallDisk, "a result that would fill the disk is refused, and the end recorded") {
  SKIP_UNLESS(canMount(), "no mount namespace can be made here");
  CHECK(onSmallDisk(R"sh(bg-run -w -c 'head -c 3M /dev/zero >$BG_RESULT_FILE'
    exits 1 bg-result last 2>refusal; grep -c 'disk is full' refusal
    eventually not processes_of_store; (($(used) < 1000)))sh") == "1");
}

}  // namespace bg::test
