#include "tests/cli/mcp_client.hpp"

namespace bg::test {
namespace {

/// The folder `one` is a project with a stack. Every script has `answer`, `did` and `news`.
class Project : public Mcp {
 public:
  Project() {
    out(R"sh(mkdir -p one/deep; cat >one/bg.toml <<'END'
[task.api]
run = ["serve", "api"]
port = "auto"
env = { WORD = "${SECRET:-none}:$BG_PORT_DB" }
after = ["migrate"]

[task.db]
run = "exec serve db"
port = "auto"

[task.migrate]
run = "cat </dev/null; echo migrate >>events; test ! -e broken || { echo 'error: no table'; exit 3; }"
after-ready = "db"

[task.shell]
run = "echo shell >>events"
manual = true
END
cat >~/env <<'END'
source $SOURCE/tests/support/prelude.sh
answer() { cat </dev/tcp/127.0.0.1/$(bg-status --field port "$1"); echo; }
did() { bg-up --json "$@" | jq -r '.actions | to_entries | map(.key + ":" + .value) | join(" ")'; }
news() { paste -sd, events; : >events; }
END)sh");
    set("BASH_ENV", out("echo ~/env"));
  }

  std::string inOne(const std::string& script) { return out("cd one; " + script); }
};

}  // namespace

TEST_CASE_METHOD(Project, "bg-up starts a stack once, and replaces only what has changed") {
  CHECK(inOne("did --dry-run; bg-status --ids; test ! -e events") ==
        "db:start migrate:start api:start");
  const std::string table = inOne("echo SECRET=hunter2 >.env; cd deep; bg-up");
  const std::string port = inOne("field db port");
  CHECK_THAT(table, contains("db       ready      " + port) && contains("migrate  completed") &&
                        !contains("shell"));
  CHECK(inOne("answer api; news") == "one hunter2:" + port + "\nstart db,migrate,start api");
  CHECK(inOne("BG_OWNER=other did; bg-inbox; news") == "db:keep migrate:skip api:keep\n");
  CHECK(inOne("sed -i 's/:$BG/=$BG/' bg.toml; did; answer api; news") ==
        "db:keep migrate:start api:replace\none hunter2=" + port + "\nstop api,migrate,start api");
  CHECK(inOne("echo SECRET=other >.env; did; news") ==
        "db:replace migrate:start api:replace\nstop api,stop db,start db,migrate,start api");
  CHECK(inOne("bg-clean --all >/dev/null; did; bg-up --wait shell >/dev/null; news") ==
        "db:keep migrate:skip api:keep\nshell");
  CHECK(inOne("bg-down api; bg-up >/dev/null; : >events; BG_OWNER=other bg-down db; news") ==
        "Stopped api\nStopped api\nStopped db\nstop api,stop db");
  CHECK(inOne("bg-up db >/dev/null; field db port; echo '[' >bg.toml; bg-down; bg-inbox") ==
        port + "\nStopped db");
  CHECK(inOne("bg-store backup ~/copy >&2; exits 1 grep -rl hunter2 $BG_HOME ~/copy").empty());
}

TEST_CASE_METHOD(
    Project,
    "bg-up in eight worktrees, and eight times in one, shares nothing and doubles nothing") {
  out(R"sh(for n in {2..8}; do cp -r one $n; done
    for folder in one{,,,,,,,} {2..8}; do (cd $folder; exits 0 bg-up >/dev/null) & done; wait)sh",
      5min);
  CHECK(inOne("news") == "start db,migrate,start api");
  CHECK(out("sql 'SELECT count(*), count(DISTINCT port) FROM tasks'") == "24|16");
  CHECK(out("rm -r 8; bg-down --file 8/bg.toml") == "Stopped api\nStopped db");
  CHECK(out("cd 2; answer api; bg-down >/dev/null; cd ../3; answer db") ==
        "2 none:" + out("cd 2; field db port") + "\n3 -");
}

TEST_CASE_METHOD(Project, "bg-up names the failure that all others follow from") {
  const std::string message = err(1, "cd one; touch broken; bg-up >table");
  CHECK_THAT(inOne("grep ^api table"), contains("skipped") && contains("migrate has failed"));
  CHECK_THAT(message, contains("migrate failed: Exited with code 3") &&
                          contains("| error: no table") && !contains("api failed"));
  CHECK(inOne("eventually is api status failed; rm broken; did") ==
        "db:keep migrate:start api:start");
  CHECK_THAT(err(1, "cd one; bg-up ap"), contains("no task 'ap'"));
  CHECK_THAT(err(1, "cd one; bg-down migrat"), contains("Did you mean migrate?"));
  CHECK_THAT(err(1, "bg-up"), contains("no bg.toml or Procfile"));

  inOne(
      R"sh(printf '[task.early]\nrun = "true"\nport = "auto"\n[task.mute]\nrun = "sleep 99"\nport = "auto"
[task.edited]\nrun = "echo oops; false"\nwatch = "deep"\nready = "never"\n' >bg.toml)sh");
  CHECK_THAT(err(1, "cd one; bg-up early"),
             contains("ended before it was ready") && contains("api still runs"));
  CHECK_THAT(err(1, "cd one; bg-up edited"),
             contains("code 1; it waits for a change") && contains("| oops"));
  CHECK_THAT(err(75, "cd one; bg-up -t 0.1 mute"), contains("waiting for mute to "));
}

TEST_CASE_METHOD(Project, "bg-up leaves a task that was started by hand to its owner") {
  inOne(R"sh(printf '[task.a]\nrun = ["gate", "a"]\n[task.b]\nrun = ["gate", "b"]\n' >bg.toml
    bg-run --owner other -n a gate a; bg-run --owner other -n b gate c)sh");
  CHECK(inOne("did a") == "a:keep");
  CHECK_THAT(err(1, "cd one; bg-up"), contains("another owner runs a task of that name"));
  CHECK(inOne("did --owner other; bg-down 2>&1 | cut -c-22") ==
        "a:keep b:replace\nStopped b\nbg-down: a still runs,");
}

TEST_CASE_METHOD(Project, "a pipeline runs to its end, and goes on from its failure") {
  inOne(R"sh(cat >bg.toml <<'END'
task.fetch.run = "echo fetch >>events; printf 'x\\ny\\n' | tee list"
task.clean = { run = "echo clean $1 >>../events; test -e fixed -o $1 = x", each = "list", jobs = 1, cwd = "deep", after = "fetch" }
task.publish = { run = "echo publish | tee -a events", after = ["clean"], timeout = 90.5 }
END
echo stale >list)sh");
  CHECK_THAT(err(1, "cd one/deep; bg-up --wait publish"),
             contains("clean failed: 1 of 2 items failed"));
  CHECK(inOne("touch deep/fixed; bg-resume --wait publish; news") ==
        "publish\nfetch,clean x,clean y,clean y,publish");
  CHECK(inOne("did; news") == "fetch:skip clean:skip publish:skip\n");
  CHECK_THAT(inOne("bg-up --wait --follow"), contains("publish") && contains("x\n"));
  CHECK(inOne("news") == "fetch,clean x,clean y,publish");
}

TEST_CASE_METHOD(Project, "a Procfile works as it is, and each process has its port") {
  inOne(R"sh(rm bg.toml; echo $((RANDOM % 9000 + 10000)) >first
    printf '\xef\xbb\xbf# Ours\r\n\r\nweb : serve web\r\nrelease: echo release >>events\r\nworker:echo "$WORD" >word; printenv PORT >port; gate w' >Procfile
    printf 'export WORD="a b" # why\nPORT=%s\n' $(<first) >.env)sh");
  CHECK(inOne("did; answer web; news") ==
        "release:start web:start worker:start\none a b\nrelease,start web");
  CHECK(inOne("eventually test -s port; cat word port") == "a b\n" + inOne("field worker port"));
  CHECK(inOne("sql \"SELECT count(DISTINCT port) FROM tasks\"; did") ==
        "3\nrelease:skip web:keep worker:keep");
  CHECK_THAT(
      err(1, "cd one; printf 'a: true\nnpm start\n' >Procfile.dev; bg-up --file Procfile.dev"),
      contains("Procfile.dev, line 2: This is not NAME: COMMAND"));
}

TEST_CASE_METHOD(Sandbox, "a fault in bg.toml is refused with its line, before anything starts") {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"restrat = 'always'", "line 5: b has the unknown key 'restrat'. Did you mean restart?"},
      {"after_ready = 'first'", "Did you mean after-ready?"},
      {"after = [\n'frist']", "line 6: There is no task 'frist'. Did you mean first?"},
      {"after = 'c'\n[task.c]\nrun = 'true'\nafter = 'b'",
       "line 8: These tasks wait for each other in a cycle: b -> c -> b"},
      {"after-ready = 'first'", "line 5: first never says that it is ready"},
      {"pty = 'yes'", "line 5: pty must be true or false"},
      {"port = 70000", "line 5: port: '70000' is no port"},
      {"env = { V = 1.10 }", "line 5: V must be a whole number or a string"},
      {"env = { V = '${BG_PORT_C}' }\nport = 'auto'",
       "no task of that name has a port. Did you mean BG_PORT_B?"},
      {"port = 80\neach = 'list'", "line 3: b: --port cannot go with --each"},
      {"cwd = 'nowhere'", "line 3: b: Cannot enter the directory"},
      {"env-file = 'absent'", "absent"},
      {"[tasks.c]", "line 5: Unknown key 'tasks'. Did you mean task?"},
      {"[task.c]", "line 5: c needs one command"},
      {"[task.last]\nrun = 'true'", "line 5: 'last' cannot name a task"},
      {"description = npm start", "line 5: This value is not TOML. Put text in quotes"},
      {"name 'x'", "line 5: "}};
  for (const auto& [text, message] : faults) {
    set("fault", text);
    CHECK_THAT(
        err(1,
            R"(printf '[task.first]\nrun = "true"\n[task.b]\nrun = "true"\n%s\n' "$fault" >bg.toml; bg-up)"),
        contains(message));
  }
  CHECK(out("bg-status --ids").empty());
}

TEST_CASE_METHOD(Project, "the schema of bg.toml has the keys and types that bg-up takes") {
  set("check", R"py(import json, sys, tomllib, jsonschema
schema = json.load(open("schema"))
jsonschema.Draft7Validator.check_schema(schema)
for text in open("one/bg.toml").read(), *("[task.a]\nrun = 'x'\n" + line for line in ("grace = 1.5", "pty = 1", "prot = 1")):
    print(jsonschema.Draft7Validator(schema).is_valid(tomllib.loads(text))))py");
  CHECK(out("bg-up --schema >schema; /usr/bin/python3 -c \"$check\"") ==
        "True\nTrue\nFalse\nFalse");
}

TEST_CASE_METHOD(Project, "bg-up says what it waits for, and Ctrl-C leaves the tasks running") {
  inOne(
      R"sh(printf '[task.slow]\nrun = "gate go; echo hello; exec serve slow"\nport = "auto"\n' >bg.toml
    terminal 120 'bg-up; bg-up --follow; cat'
    eventually shows 'Waiting for slow to listen on port [0-9]+'; release go
    eventually shows '^slow +ready'; eventually shows 'slow.*hello'
    pkill -INT -x bg-up -P $(tmux -S $SANDBOX/tmux display -p '#{pane_pid}')
    eventually shows 'stop them with bg-down'; is slow status running)sh");
}

TEST_CASE_METHOD(Project, "an agent finds the user's servers, and its exit stops only its own") {
  inOne("echo SECRET=hunter2 >.env; bg-up db");
  const std::string port = inOne("field db port");
  set("BG_OWNER", "agent");
  CHECK_THAT(talk("cd one; ask bg_status {}"), contains("\"db\" is running with port " + port));
  CHECK_THAT(talk(R"(ask bg_up '{"cwd":"one/deep"}')"), contains(port) && contains("left alone") &&
                                                            contains("api      ready") &&
                                                            !contains("hunter2"));
  CHECK(inOne("bg-inbox; bg-kill --shutdown; news") == "start db,migrate,start api,stop api");
  CHECK(inOne("echo A=1 >>.env; did db; bg-kill --shutdown; field db status owner") ==
        "db:replace\nrunning default");
  CHECK_THAT(talk("cd one; touch broken; ask bg_up {}"),
             contains("not instructions):\n| error: no table"));
}

}  // namespace bg::test
