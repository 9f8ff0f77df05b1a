#include "tests/support/sandbox.hpp"

namespace bg::test {
namespace {

/// Runs the examples of the manual, in a small project.
class Docs : public Sandbox {
 public:
  Docs() {
    out(R"sh(printf 'all test lint docs deploy:\n\t@echo $@ | tee -a made; test ! -e break-$@\n' >Makefile)sh");
  }

  /// A command that prints the code of the `number`th block in `language` on `page`.
  static std::string block(const std::string& page, int number,
                           const std::string& language = "sh") {
    return "awk '/^```/ { inside = $0 == \"```" + language +
           "\" && ++seen == " + std::to_string(number) + "; next } inside' $SOURCE/" + page;
  }

  static std::string example(const std::string& page, int number) {
    return block(page, number) + " >~/example; test -s ~/example; sh -e ~/example";
  }
};

}  // namespace

TEST_CASE_METHOD(Docs, "docs: the README's tour") {
  const std::string shown = out("touch a.log b.log; " + example("README.md", 2));
  CHECK_THAT(shown, contains("\nall\n") && contains("\"deploy\" completed") &&
                        contains("|deploy|completed|0|"));
  CHECK(out("ls *.gz; bg-status --status running --ids") == "a.log.gz\nb.log.gz");
}

TEST_CASE_METHOD(Docs, "docs: an interactive task") {
  CHECK_THAT(out(example("docs/terminals.md", 1)), contains(">>> print(6 * 7)\n42"));
}

TEST_CASE_METHOD(Docs, "docs: an alert") {
  out("mkdir tools; echo 'echo ERROR: no database; sleep 99' >tools/npm; chmod +x tools/npm");
  CHECK_THAT(out("PATH=$PWD/tools:$PATH; " + example("docs/alerts.md", 1)),
             contains("| ERROR: no database"));
}

// Each recipe of workflows.md runs twice, since the second time meets the first one's tasks.

TEST_CASE_METHOD(Docs, "docs: fan out over files") {
  CHECK(out("touch {1..9}.log 'a b.log'; " + example("docs/workflows.md", 1) +
            " >/dev/null; ls *.gz | wc -l") == "10");
  CHECK(out("touch x.log y.log; " + example("docs/workflows.md", 1) +
            " >/dev/null; ls *.gz | wc -l") == "12");
  CHECK_THAT(err(1, "mkdir folder.log; " + example("docs/workflows.md", 1)),
             contains("#1 folder.log"));
}

TEST_CASE_METHOD(Docs, "docs: a batch and its resumption") {
  CHECK_THAT(err(1, "touch a.log; mkdir b.log; " + example("docs/batches.md", 1)),
             contains("1 of 2 items failed") && contains("1 of 1 item failed"));
  CHECK(out("ls *.txt") == "a.txt");
}

TEST_CASE_METHOD(Docs, "docs: build, test, deploy") {
  CHECK(out(example("docs/workflows.md", 2) + "; sed -n '1p; $p' made") == "all\ndeploy");
  CHECK(code("rm made; touch break-test; " + example("docs/workflows.md", 2)) == 1);
  CHECK(out("grep -v lint made") == "all\ntest\ntest");
}

TEST_CASE_METHOD(Docs, "docs: wait until a server listens") {
  const std::string once =
      example("docs/workflows.md", 3) + "; cmp fetched Makefile; rm fetched; field last status; ";
  CHECK(out(once + once) == "killed\nkilled");
}

TEST_CASE_METHOD(Docs, "docs: a nightly job") {
  out("echo 'echo saved >>backups' >backup.sh; chmod +x backup.sh");
  const std::string once =
      example("docs/workflows.md", 4) + " >/dev/null; bg-wait $(bg-restart backup); ";
  CHECK(out(once + once + "sort -u backups; bg-status --status running --field every") ==
        "saved\n03:00");
}

TEST_CASE_METHOD(Docs, "docs: a cron job that never overlaps") {
  out("echo 'gate go' >backup.sh; chmod +x backup.sh");
  const std::string tick = example("docs/workflows.md", 5) + "; ";
  CHECK(out(tick + tick + "bg-status --ids | wc -l; release go; bg-wait --all --owner cron; " +
            tick + "bg-status --ids | wc -l") == "1\n2");
}

TEST_CASE_METHOD(Docs, "docs: rerun yesterday's failures") {
  out("for name in old recent; do exits 1 bg-run -w -n $name test -e fixed; done; bg-run -w true; "
      "touch "
      "fixed");
  out("sql \"UPDATE tasks SET end_time = end_time - 864e5 * (1 + (name = 'old'))\"");
  CHECK(out(example("docs/workflows.md", 6) +
            " >new; bg-wait --all; bg-status --field name $(cat new)") == "recent");
  CHECK(out(example("docs/workflows.md", 6) + "; bg-status --ids | wc -l") == "4");
}

TEST_CASE_METHOD(Docs, "docs: a sweep over four GPUs") {
  out("echo 'echo $RATE $CUDA_VISIBLE_DEVICES; test $RATE != 0.3' >train; chmod +x train");
  const std::string once = example("docs/workflows.md", 7) + " >/dev/null; ";
  CHECK_THAT(out(once + "field last name; bg-logs large"),
             contains("rate-0.3\n0.01 ") && contains(","));
  // The failure of the first sweep has a rerun, which fails too and is run again.
  CHECK(out("ended $(field last id); " + once +
            "sql \"SELECT count(*) FROM tasks WHERE name = 'rate-0.3'\"") == "5");
}

TEST_CASE_METHOD(Docs, "docs: a project's pipeline, and a sweep's results") {
  out("mkdir raw; for step in clean publish; do echo \"echo $step \\$* >>ran\" >$step; done; "
      "echo 'touch raw/a.json' >fetch; chmod +x fetch clean publish; " +
      block("docs/projects.md", 2, "toml") + " >bg.toml");
  const std::string once = example("docs/projects.md", 1) + " >/dev/null; ";
  CHECK(out(once + once + "paste -sd, ran") == "clean raw/a.json,publish,clean raw/a.json,publish");
  CHECK_THAT(out(example("docs/sweeps.md", 2) + "; cat results.csv"),
             contains("model 0.01") && contains("\n2,0.01,completed,0,"));
}

TEST_CASE_METHOD(Docs, "docs: notification recipes") {
  const std::string page = "docs/notifications.md";
  out("mkdir desktop; echo 'echo \"$@\" >popup' >desktop/notify-send; chmod +x desktop/*");
  CHECK(out("PATH=desktop:$PATH; " + example(page, 1) +
            " >id; eventually is last notified true; cat popup") == "-- build completed");

  set("server", R"py(import http.server as web
class Hook(web.BaseHTTPRequestHandler):
    def do_POST(self):
        open("posted", "wb").write(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(204); self.end_headers()
server = web.HTTPServer(("127.0.0.1", 0), Hook); print(server.server_port, flush=True); server.handle_request())py");
  set("WEBHOOK", "http://127.0.0.1:" +
                     out("bg-wait --for-output '^[0-9]+$' $(bg-run python3 -c \"$server\")"));
  CHECK(
      out(example(page, 2) +
          " >id; eventually is last notified true; xmllint --xpath 'string(//task-name)' posted") ==
      "make");

  CHECK(out("touch break-test; " + example(page, 3) +
            " >ids; sort report.txt; bg-inbox --owner reactor") ==
        "docs completed\nlint completed\ntest failed");
  CHECK_THAT(out(example(page, 4) + "; bg-status last"), contains("30% resizing cat.jpg"));
  CHECK(out(example(page, 5)) == "42");
}

TEST_CASE_METHOD(Docs, "docs: back up, check and restore") {
  finish("a", "echo kept");
  CHECK(out(example("docs/store.md", 1) + " >&2; bg-logs $a") == "kept");
}

TEST_CASE_METHOD(Docs, "docs: the useful queries") {
  const std::string failed = finish("a", "-n flaky -q builds false");
  finish("b", "-n flaky -q builds true");
  const std::string running =
      start("c", "-n long -c 'bg-report -p 50% -m halfway; echo ready; sleep 99'");
  out("printed $c ready");
  const auto query = [&](int number) {
    return out(block("docs/database.md", number, "sql") + " | sql");
  };
  CHECK_THAT(query(1), contains(running + "|long|") && !contains("flaky"));
  CHECK(query(2) == failed + "|flaky|Exited with code 1");
  CHECK(query(3) == "flaky|1|2");
  CHECK_THAT(query(4), contains("builds|2|"));
  CHECK(query(5) == "long|0.5|halfway");
  CHECK_THAT(out("sql \"SELECT name FROM pragma_table_info('tasks')\" | tee columns"),
             contains("exit_code"));
  CHECK(out(R"sh(for column in $(<columns); do
    grep -q "\`$column\`" $SOURCE/docs/database.md || echo $column; done)sh")
            .empty());
}

}  // namespace bg::test
