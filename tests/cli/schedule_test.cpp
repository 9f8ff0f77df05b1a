#include "tests/support/sandbox.hpp"

namespace bg::test {

TEST_CASE_METHOD(Sandbox, "a schedule goes on after any end, and notifies only of news") {
  CHECK(out(R"sh(strict
    echo 0 >code
    a=$(echo kept | SECRET=s bg-run -n job --every 1h --stdin - --on-failure 'echo >>failures' \
      -c 'echo $SECRET $(cat); [ $(cat code) = hang ] && exec sleep 99; exit $(cat code)')
    again() { echo $1 >code; id=$(bg-restart job); }
    eventually ended $a
    [[ $(bg-status --field notBefore job) == $(sql "SELECT not_before FROM tasks WHERE status = 'running'") ]]
    exits 125 bg-run -n job --every daily true 2>/dev/null
    again 3; eventually ended $id; eventually test -s failures
    again hang; eventually printed $id kept; lose $id; eventually ended $id
    again 0; eventually ended $id
    again 0; eventually ended $id
    bg-logs job
    sql "SELECT coalesce(reason, phase), notify_on_completion, collected FROM tasks ORDER BY seq"
    bg-status --ids | wc -l
    bg-kill $a >/dev/null
    sql "SELECT count(*) FROM tasks WHERE status = 'running'"
    eventually not compgen -G "$BG_HOME/durable/*")sh") ==
        "s kept\nexited|0|1\nexited|1|0\nlost|1|0\nexited|1|0\nexited|0|1\nwaiting|1|0\n2\n0");
}

TEST_CASE_METHOD(Sandbox, "neither a resumption nor a pipeline waits for a schedule's next run") {
  CHECK(out(R"sh(a=$(bg-run -n job --every 1h cat mended); eventually ended $a
    echo done >mended; bg-resume -w job)sh") == "done");
  out(R"sh(printf '%s\n' '[task.nightly]' 'run = "true"' 'every = "0 3 29 2 *"' \
      '[task.step]' 'run = "touch made"' >bg.toml
    bg-up -w -t 30; test -e made; is nightly phase waiting)sh");
}

TEST_CASE_METHOD(Sandbox, "a schedule folds missed times into one run, without drift") {
  CHECK(out(R"sh(strict
    a=$(bg-run -n job --every 1h --delay 1h true)
    lose $a
    due=$(($(date +%s) * 1000 - 12600000))
    sql "UPDATE tasks SET not_before = $due, create_time = $due,
      recipe = CAST(replace(recipe, not_before, $due) AS BLOB)"
    exits 1 bg-store check >report 2>&1
    grep -c 'job is overdue' report
    bg-resume >/dev/null
    eventually ended $a
    field $a missedRuns
    echo $((($(sql "SELECT not_before FROM tasks WHERE status = 'running'") - due) / 3600000))
    bg-kill job >/dev/null)sh") == "1\n3\n4");
}

TEST_CASE_METHOD(Sandbox, "a schedule is held, changed and replaced, also while a run is active") {
  CHECK(out(R"sh(strict
    a=$(bg-run -n job --every 1h -c 'until [ -e go ]; do sleep 0.02; done')
    eventually is $a phase active
    bg-edit job --hold --every '90 min' >/dev/null
    touch go
    eventually ended $a
    field job every held
    bg-edit job --every 'Jan 1' 2>/dev/null || bg-edit job --every @yearly --release >/dev/null
    field job every held
    bg-run -n job --replace --every 'Mon-Fri 9am' --delay 1h true >/dev/null
    bg-run --rerun $a --wait 2>/dev/null
    sql "SELECT every FROM tasks WHERE status = 'running'"
    bg-kill job >/dev/null)sh") == "1h30m true\n@yearly false\nMon-Fri 9am");
  CHECK_THAT(err(125, "bg-run --every '0 0 30 2 *' true"), contains("never comes"));
  CHECK_THAT(err(125, "bg-run --every daily --tz Mars/Base true"), contains("is no time zone"));
  CHECK_THAT(err(125, "TZ=Europe/Berlinn bg-run --every daily true"), contains("$TZ: "));
  for (const std::string doubtful : {"0300", "15.30", "1M"})
    CHECK_THAT(err(125, "bg-run --every " + doubtful + " true"), contains("could be"));
  CHECK_THAT(err(0, "bg-run --every mon 9:00 true"), contains("no program '9:00'"));
  CHECK_THAT(out("bg-status $(bg-run --every @yearly --tz europe/berlin true)"),
             contains("Europe/Berlin"));
  CHECK_THAT(err(125, "echo x | bg-run --every daily cat"), contains("--stdin -"));
}

TEST_CASE_METHOD(Sandbox, "a schedule is edited and ended also as one run gives way to the next") {
  CHECK(out(R"sh(for round in {1..8}; do
      bg-run -n job --every 1h true >/dev/null
      bg-edit job --every 2h; bg-restart job >/dev/null; bg-edit job --hold; bg-edit job --release
      bg-restart job >/dev/null; bg-kill job
    done; (($(bg-status --here | wc -l) == 2)); bg-status --status running --ids)sh")
            .empty());
}

}  // namespace bg::test
