#include "tests/support/sandbox.hpp"

namespace bg::test {
namespace {

/// `rests N`: waits until attempt N of $a has ended, and fails if a later one has begun.
const std::string kRests = R"sh(
  rests() {
    eventually row $a "awaits_change AND attempt >= $1" 1
    row $a attempt $1 || fail "Attempt $(field $a attempt), not $1"
  }
  watcher() { pgrep -x -P "$(field $a supervisorPid)" bg-supervisor; }
  watches() { cat /proc/$(watcher)/fdinfo/* | grep -c "^inotify.* ino:$(printf %x $(stat -c %i $1)) " || true; }
)sh";

}  // namespace

TEST_CASE_METHOD(Sandbox, "a watch follows saves, new folders, and paths that come and go") {
  out("mkdir src one two; echo 1 >src/a; echo 1 | tee one/conf >two/conf; ln -s one now");
  start("a", "--watch src --watch later/on/file --watch now/conf true");
  out(kRests + R"sh(
    rests 1; echo 2 >>src/a
    rests 2; echo 3 >draft; mv draft src/a
    rests 3; mkdir -p made/deep; touch made/deep/b; mv made src
    rests 4; rm src/made/deep/b
    rests 5; mkdir -p later/on; touch draft; mv draft later/on/file
    rests 6; ln -sfn two next; mv -T next now
    rests 7; echo 2 >>two/conf
    rests 8; mv src old
    rests 9; mv old src
    rests 10; : >src/made/deep/c
    rests 11; bg-restart $a; rests 12)sh");
  CHECK_THAT(out("bg-status"), contains("a change; attempt 12 succeeded"));
  CHECK(out(kRests + "w=$(watcher); bg-kill $a >/dev/null; eventually not alive $w;"
                     " field $a status awaitsChange") == "killed false");
}

TEST_CASE_METHOD(Sandbox, "a watch passes over what git ignores, and a checkout is one change") {
  out(R"sh(git init -q -b one .; git config user.name n; git config user.email n@example.org
    mkdir -p src build/deep dist node_modules/x; printf 'build/\ndist/\n*.log\n' >.gitignore
    touch src/a kept.log; git add -f .gitignore src kept.log; git commit -qm one; git checkout -qb two
    mkdir src/{1..20}; touch src/{1..20}/{1..100}; git add src; git commit -qm two; git checkout -q one)sh");
  start("a", "--watch . --watch dist true");
  CHECK(out(kRests + "rests 1; for f in src dist build node_modules .git; do watches $f; done") ==
        "1\n1\n0\n0\n0");
  out(kRests + R"sh(
    w=$(watcher); before=$(switches $w)
    touch x.log build/deep/x src/.a.swp src/a~ node_modules/x/y
    eventually eval '(($(switches $w) > before))'; exits 75 bg-wait -t 300ms $a
    rests 1; echo >>kept.log
    rests 2; : >dist/app.log
    rests 3; git checkout -q two
    rests 4; test $(watches src/20) = 1; exits 75 bg-wait -t 600ms $a; rests 4)sh");
}

TEST_CASE_METHOD(Sandbox, "a watch loses nothing when its queue overflows") {
  if (out("echo $(($(</proc/sys/fs/inotify/max_queued_events) > 100000))") == "1") return;
  out("mkdir src; touch src/{a,b}~");
  start("a", "--watch src true");
  out(kRests + R"sh(
    rests 1; w=$(watcher); kill -STOP $w
    for ((n = $(</proc/sys/fs/inotify/max_queued_events); n > 0; n -= 2)); do : >src/a~; : >src/b~; done
    mkdir src/new; kill -CONT $w
    rests 2; : >src/new/file; rests 3; kill -KILL $w; ended $a)sh");
  CHECK_THAT(out("field $a status error"), contains("failed") && contains("watched its files"));
}

TEST_CASE_METHOD(Sandbox, "a watched task that fails says so, and has its retries again") {
  start("a", "--watch job --retries 1 --ready up --durable ./job");
  CHECK_THAT(err(1, "bg-wait --ready $a"), contains("attempt 1 failed: Cannot run ./job"));
  CHECK_THAT(err(125, "bg-run --after $a true"), contains("--after") && contains("--watch"));
  start("b", "--after-ready $a true");
  const std::string save =
      R"sh(save() { printf '#!/bin/sh\n%s\n' "$1" >draft; chmod +x draft; mv draft job; }
)sh";
  CHECK(out(kRests + save + "save 'exit 3'; rests 3; field $a attemptError; field $b phase") ==
        "Exited with code 3\nwaiting");
  out(kRests + save + R"sh(
    save 'echo up; sleep 999 & echo $! >left'; rests 4; not alive $(<left)
    bg-wait --ready $a; bg-wait $b; bg-wait --for-output up $a
    power_cut; bg-wait --ready $a; rests 5; save 'gate never'; eventually is $a attempt 6)sh");
}

TEST_CASE_METHOD(Sandbox, "a waiting task can be given files to watch, unless it has to complete") {
  start("a", "--hold true");
  start("b", "--after $a true");
  CHECK_THAT(sh("bg-edit $a --watch file").err, contains("--watch") && contains("--after"));
  out(kRests + "bg-kill $b; bg-edit $a --watch file --release; rests 1; : >file; rests 2");
}

TEST_CASE_METHOD(Sandbox, "a task that writes what it watches does not loop") {
  out("mkdir held stamped saved");
  start("a", "--watch held -c 'exec 3>held/log; echo >&3; gate never'");
  start("b", "--watch stamped -c 'date +%N >stamped/stamp'");
  start("c", "--watch saved -c 'cat saved/file; gate never'");
  // Somebody who saves all the while is not taken for the task.
  out(R"sh(n=0
    until bg-logs $b 2>&1 | grep -q 'itself writes .*stamped/stamp' && ((n > 12)); do
      ((++n < 300)); echo save $n >saved/file; exits 75 bg-wait -t 150ms $c 2>/dev/null
    done
    printed $c "^save $n$"; printed $a 'itself writes .*held/log'
    eventually is $b awaitsChange true; before=$(field $b attempt)
    touch held/source stamped/stamp; eventually row $a "attempt > 1" 1; eventually row $b "attempt > $before" 1)sh");
  CHECK_THAT(out("bg-logs $c"), !contains("itself"));
}

TEST_CASE_METHOD(Sandbox, "a watch that meets a limit of inotify names it") {
  SKIP_UNLESS(code("unshare -r sh -c 'echo 9 >/proc/sys/user/max_inotify_watches'") == 0,
              "user namespaces are not allowed here");
  out("mkdir -p big/{1..40} small");
  const auto limited = [](const std::string& limit, const std::string& path) {
    return "unshare -r sh -c 'echo " + limit + "; exec bg-run --watch " + path + " gate never'";
  };
  CHECK_THAT(err(125, limited("30 >/proc/sys/user/max_inotify_watches", "big")),
             contains("fs.inotify.max_user_watches"));
  CHECK_THAT(err(125, limited("0 >/proc/sys/user/max_inotify_instances", "small")),
             contains("fs.inotify.max_user_instances"));
  CHECK_THAT(out("a=$(" + limited("30 >/proc/sys/user/max_inotify_watches", "small") +
                 "); mv big small; ended $a; field $a status error"),
             contains("failed") && contains("fs.inotify.max_user_watches"));
}

}  // namespace bg::test
