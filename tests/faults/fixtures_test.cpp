#include "tests/support/sandbox.hpp"

namespace bg::test {
namespace {

/// A copy of the store that the release 43b8983 wrote. That release's own account of it is in
/// snapshots.json, and what its bg-logs gave for each task is in printed/.
struct StoreOfSchema6 : Sandbox {
  StoreOfSchema6() {
    out("cp -r $SOURCE/tests/fixtures/store-v6 $BG_HOME; chmod -R u+w $BG_HOME");
    REQUIRE(out("sql 'PRAGMA user_version'") == "6");
  }
};

}  // namespace

TEST_CASE_METHOD(StoreOfSchema6, "a store of schema version 6 opens whole") {
  CHECK(out("bg-status --all --ids | wc -l") == "9");
  // Later releases may add keys. They may not drop or change one.
  CHECK(out(R"sh(bg-status --all --json | jq -r --slurpfile was $BG_HOME/snapshots.json '
    [.tasks, $was[0].tasks] | transpose[] | .[0] as $now | .[1] | to_entries[]
    | select($now[.key] != .value) | "\($now.name): \(.key)"')sh")
            .empty());
  out("for id in $(bg-status --all --ids); do bg-logs $id | cmp - $BG_HOME/printed/$id; done");
  CHECK(out("bg-status --items batch --json | jq -r '.items[].status' | xargs") ==
        "completed failed completed");
  CHECK(out("bg-logs --item 3 --stderr batch") == "err \xff");
  CHECK(out("bg-logs --attempt 2 --stderr streams") == "err");
  CHECK(out("bg-logs --timestamps streams | grep -cE '[0-9]:[0-9]{2}.* (out|err)$'") == "4");
  CHECK(out("bg-result result") == "the answer");
  CHECK(out("bg-inbox --owner talk --json | jq -r .task.name") == "result");
  CHECK(out("bg-queue --json | jq -c '.queues[] | [.name, .slots, .slotEnv, .durable]'") ==
        R"(["gpu",["x","y"],"GPU",true])");
  CHECK(out("sql 'PRAGMA integrity_check'") == "ok");
  CHECK_THAT(out(R"sh(schema() { sql 'SELECT sql FROM sqlite_master ORDER BY name'; }
    schema >migrated; export BG_HOME=$PWD/new; bg-run -w true; schema | diff - migrated; cat migrated)sh"),
             contains("CREATE TABLE items"));
}

TEST_CASE_METHOD(StoreOfSchema6, "the work in a store of schema version 6 goes on") {
  CHECK(out("bg-edit --release held; bg-resume | wc -l; bg-wait -t 30 dormant held >/dev/null; "
            "bg-logs dormant; bg-logs held") == "2\nfirst\nkept x given input\nx,y");
  CHECK(out("MENDED=yes bg-resume --wait follower; bg-logs --stdout batch") == "followed\nout b");
  CHECK(out("bg-logs --joined --stdout batch") == "out a\nout b\nout \xff");
  CHECK(out("bg-restart service >/dev/null; bg-wait -t 30 --ready service >/dev/null; "
            "field service restart") == "always");
  CHECK(out("bg-run --wait --rerun client") == "connected");
}

}  // namespace bg::test
