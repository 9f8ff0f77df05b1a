#include "tests/support/sandbox.hpp"

// --port. Every number here is one that bg has chosen by the sandbox's path.

namespace bg::test {
namespace {

/// `./serve ADDRESS [hidden]` listens on $PORT, without SO_REUSEADDR, and hangs up on each caller.
constexpr const char* kPortServer = R"sh(cat >serve <<'END'
#!/usr/bin/python3 -IS
import _socket as socket, os, sys
if sys.argv[2:]:
    import ctypes
    ctypes.CDLL(None).prctl(4, 0)  # PR_SET_DUMPABLE
server = socket.socket(socket.AF_INET6 if ':' in sys.argv[1] else socket.AF_INET)
server.bind((sys.argv[1], int(os.environ['PORT'])))
server.listen()
print('listening', flush=True)
while True: os.close(server._accept()[0])
END
chmod +x serve)sh";

}  // namespace

TEST_CASE_METHOD(Sandbox, "a name keeps its port in its project, until a stranger listens there") {
  out(kPortServer);
  CHECK(out(R"sh(mkdir .git sub; a=$(bg-run -n api --port auto ./serve 127.0.0.1)
    bg-wait --ready $a >/dev/null; port=$(field $a port); cat </dev/tcp/127.0.0.1/$port
    (cd sub; exits 125 bg-run -n api --port auto true 2>../why); grep -q "$a is running.*--replace" why
    exits 125 bg-run -n api --port auto --replace --owner you true 2>why; grep -q "bg-kill $a" why
    b=$(bg-run -n api --port auto --replace sleep 99); is $b port $port
    lose $b; c=$(bg-run --rerun $b); is $c port $port
    bg-kill $c >/dev/null; sql 'DELETE FROM tasks'
    on_terminal 'bg-run -n api --port auto --hold true' | grep -q "port: *$port, in"
    bg-kill api >/dev/null
    stranger=$(PORT=$port bg-run sh -c 'exec ./serve 127.0.0.2'); printed $stranger listening
    moved=$(bg-run -w -n api --port auto printenv PORT 2>/dev/null); test $moved != $port
    bg-kill $stranger >/dev/null
    test $(bg-run -w -n api --port auto printenv PORT 2>/dev/null) = $moved
    test $(bg-run -w -n api --port $port printenv PORT 2>/dev/null) = $port
    sql 'SELECT name FROM ports')sh") == "api");
}

TEST_CASE_METHOD(Sandbox,
                 "racing projects get no port twice, and that of a deleted one comes free") {
  CHECK(
      out(R"sh(given() { (mkdir -p $1; cd $1; bg-run -w -n api --port $2 printenv PORT 2>/dev/null); }
    wish=$(given first auto); rmdir first
    for n in {1..6}; do given p$n $wish >got$n & done; wait
    sort -u got* | wc -l; grep -lx $wish got* | wc -l
    read -r low high </proc/sys/net/ipv4/ip_local_port_range
    ((low < 30100)) || sql "SELECT port FROM ports WHERE port BETWEEN $low AND $high OR port <= 10080"
    rmdir p?; given last auto >/dev/null; sql 'SELECT count(*) FROM ports')sh") == "6\n1\n1");
}

TEST_CASE_METHOD(Sandbox, "the leases of idle names give way when no other port is left") {
  CHECK(out(R"sh(ended $(bg-run true)
    sql "INSERT INTO ports SELECT value, '/', value, 0 FROM generate_series(20000, 65535)"
    bg-run -w --port auto true 2>/dev/null; sql "SELECT count(*), sum(place <> '/') FROM ports")sh") ==
        "45536|1");
}

TEST_CASE_METHOD(Sandbox, "a port follows edits, restarts and revival") {
  CHECK(
      out(R"sh(spare=$(mkdir gone; cd gone; bg-run -w --port auto printenv PORT 2>/dev/null); rmdir gone
    a=$(bg-run -n one --hold --durable --restart always -c 'echo on $PORT; exec sleep 99')
    bg-edit $a --port $spare; is $a port $spare
    other=$(bg-run -n other --port auto --hold true); port=$(field $other port)
    exits 1 bg-edit $a -n other 2>why; grep -q "$other is running" why
    bg-edit $other -n idle; is $other port $port
    bg-edit $a -n two --port $port; is $a port $spare
    bg-edit $a --release; printed $a on; bg-edit $a -n three
    said() { test $(bg-logs $a | grep -c "on $spare") = $1; }
    bg-restart $a >/dev/null; eventually said 2
    lose $a; bg-resume $a >/dev/null; eventually said 3
    sql 'SELECT name FROM ports ORDER BY name')sh") == "idle\nthree");
}

TEST_CASE_METHOD(Sandbox, "only a listener of the attempt's own makes it ready") {
  out(kPortServer);
  // Root sees the descriptors of a process that hides them, so that case tells most for other
  // users.
  out(R"sh(addresses=('0.0.0.0' '127.0.0.1 hidden'); ! grep -qs ' lo$' /proc/net/if_inet6 || addresses+=(::1)
    for address in "${addresses[@]}"; do
      a=$(bg-run --port auto -c "(./serve $address &); exec sleep 99")
      bg-wait -t 30 --ready $a >/dev/null; cat </dev/tcp/${address% *}/$(field $a port)
    done
  )sh");
  CHECK(out(R"sh(a=$(bg-run -n late --port auto -c 'gate late; ./serve 127.0.0.1')
    port=$(field $a port); printed $(PORT=$port bg-run ./serve 127.0.0.1) listening
    release late; ended $a; field $a readyTime error | sed "s/$port/N/"
    b=$(bg-run --port auto --hold --ready-timeout 100ms sleep 98); port=$(field $b port)
    printed $(PORT=$port bg-run ./serve 127.0.0.1) listening
    bg-edit $b --release; ended $b; field $b error | sed "s/$port/N/; s/.*;//"
    c=$(bg-run --port auto --ready-timeout 50ms sleep 97); ended $c
    field $c error | sed "s/$(field $c port)/N/; s/.*;//")sh") ==
        "null Exited with code 1; another process holds port N\n another process holds port N\n"
        " it did not listen on port N, its $PORT");
  CHECK_THAT(out(R"sh(a=$(bg-run --port auto --retries 1 -c 'test -e left && exec sleep 96
      ./serve 127.0.0.1 >left 2>&1 & gate first; exit 1')
    bg-wait -t 30 --ready $a >/dev/null; release first; eventually is $a attempt 2
    bg-edit $a --ready-timeout 100ms; ended $a; field $a readyTime error)sh"),
             contains("null Not ready after"));
}

}  // namespace bg::test
