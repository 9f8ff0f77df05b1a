#include "tests/support/sandbox.hpp"

namespace bg::test {

TEST_CASE_METHOD(Sandbox, "a slip in a time deletes nothing, and is named") {
  const std::string id = finish("a", "true");
  CHECK_THAT(err(2, "bg-clean --older-than $(date -d '+2 days' +%F)"), contains("in the future"));
  CHECK_THAT(err(2, "bg-clean --older-than @$(field $a endTime)"), contains("milliseconds"));
  CHECK(code("bg-clean --older-than $(field $a endTime)") == 2);
  CHECK_THAT(err(0, "bg-clean --older-than 900"), contains("900 seconds") && contains("900d"));
  CHECK_THAT(err(0, "bg-status --since @$(field $a endTime)"), contains("milliseconds"));
  CHECK(out("bg-status --ids") == id);
}

TEST_CASE_METHOD(Sandbox, "status masks the variables that look like secrets, and no others") {
  const auto shown = [&](const std::string& entry) {
    set("entry", entry);
    return out(R"sh(bg-status $(bg-run -e "$entry" true) | sed -n 's/^env  *//p')sh");
  };
  for (const std::string name :
       {"DB_PASS", "PGPASSWORD", "apiKeyProd", "MYSQL_PWD", "APIKEY2", "GH_TOKEN"}) {
    CHECK(shown(name + "=a=b") == name + "=***");
  }
  CHECK(shown("DB=postgres://me:p@s/s@host:5432/db") == "DB=postgres://me:***@host:5432/db");
  CHECK(shown("DB=host=h password=x y") == "DB=host=h password=***");
  for (const std::string entry :
       {"MONKEY=1", "KEYBOARD=us", "AUTHOR=me", "URL=ssh://git@host:22/x"}) {
    CHECK(shown(entry) == entry);
  }
}

TEST_CASE_METHOD(Sandbox, "a mistyped queue or owner is named, with the near one") {
  start("a", "-q builds --owner alice sleep 99");
  for (const std::string command :
       {"bg-wait", "bg-kill", "bg-restart", "bg-status", "bg-clean --all"}) {
    INFO(command);
    CHECK_THAT(err(0, command + " -q biulds"),
               contains("no queue named biulds. Did you mean builds?"));
    CHECK_THAT(err(0, command + " -q builds --owner alcie"), contains("Did you mean alice?"));
  }
  CHECK_THAT(err(0, "bg-wait -q builds"), contains("1 running task") && contains("--owner alice"));
  CHECK_THAT(err(1, "bg-queue Builds --resume"), contains("Did you mean builds?"));
  CHECK_THAT(err(0, "bg-queue bulds --pause"),
             contains("Made") && contains("Did you mean builds?"));
  CHECK(err(0, "bg-queue tests -j 2; bg-queue builds --pause; bg-status -q tests --ids").empty());
  CHECK_THAT(out("on_terminal 'bg-run -q test true'"), contains("Did you mean tests?"));
  CHECK_THAT(err(0, "bg-kill -q builds -q tests"), contains("'tests' replaces 'builds'"));
}

TEST_CASE_METHOD(Sandbox,
                 "bg-status --field gives every key asked for, and the bytes that were given") {
  out(R"sh(odd=$'caf\xe9'; mkdir $odd
    bg-run -w -C $odd -n $odd --description $odd --owner $odd -q $odd --key $odd true
    id=$(bg-status --ids)
    [[ $(bg-status --field cwd $id) == $(pwd -P)/$odd ]]
    for key in name description owner queue key; do is $id $key $odd; done)sh");
  CHECK(out("bg-status --field status --field name") == "completed\tcaf\uFFFD");
  finish("a", "false");
  CHECK(out("bg-run -n k sleep 99 >/dev/null; bg-kill k; bg-restart -s failed -s killed | wc -l") ==
        "2");
}

TEST_CASE_METHOD(Sandbox, "a phase does for a status, and a mistyped word gets the right one") {
  finish("a", "-n failed false");
  start("b", "-n active sleep 99");
  start("c", "-n held --hold true");
  const auto names = [&](const std::string& list) {
    return out("bg-status --field name --status " + list + " | xargs");
  };
  CHECK(names("Waiting") == "held");
  CHECK(names("active,failed") == "active failed");
  CHECK(names("waiting --status running") == "held active");
  CHECK_THAT(err(2, "bg-status --status fialed"), contains("Did you mean failed?"));
  CHECK_THAT(err(2, "bg-status --status done"), contains("Did you mean completed?"));
  CHECK_THAT(err(2, "bg-clean --all --status waiting"), contains("phase"));
  CHECK_THAT(err(2, "bg-status --field exitcdoe"), contains("Did you mean exitCode?"));
  CHECK_THAT(err(125, "bg-run --timout=5 true"), contains("Did you mean --timeout?"));
}

TEST_CASE_METHOD(Sandbox, "a descriptor among the arguments and a long store path are named") {
  CHECK_THAT(err(0, "bg-run diff <(echo a) <(echo b)"), contains("descriptors are not passed on"));
  CHECK_THAT(err(0, "bg-run -e LIST=<(echo a) true"), contains("descriptors are not passed on"));
  CHECK(err(0, "bg-run cat /dev/fd/0 /dev/fd/77").empty());
  const std::string pathOf = R"sh(path_of() {
    local path; path=$(pwd -P)/$(printf '%0200d/%0200d/%0200d' 0 0 0); echo ${path::$1}; }
  )sh";
  CHECK(out(pathOf + "BG_HOME=$(path_of 495) bg-run -w echo fits") == "fits");
  CHECK_THAT(err(125, pathOf + "BG_HOME=$(path_of 496) bg-run true"), contains("496 bytes"));
  CHECK_THAT(err(125, pathOf + "mkdir -p $(path_of 570); ln -s $(path_of 570) link;"
                               "BG_HOME=link bg-run true"),
             contains("570 bytes"));
}

TEST_CASE_METHOD(Sandbox, "a directory in place of a result goes, and what it links to stays") {
  out(R"sh(mkdir kept; touch kept/file
    bg-run -w --retries 1 -c 'mkdir $BG_RESULT_FILE $BG_RESULT_FILE/sub || exit
      ln -s $PWD/kept $BG_RESULT_FILE/sub; test -e again || ! touch again'
    eventually not compgen -G "$BG_HOME/output/*.result"; test -e kept/file)sh");
}

TEST_CASE_METHOD(Sandbox, "an interrupted --stdin - leaves no copy") {
  set("signal", GENERATE("INT", "TERM", "HUP"));
  CHECK(out(R"sh(mkfifo input; exec 3<>input
    env --default-signal bg-run --stdin - cat <input & launcher=$!
    eventually compgen -G "$BG_HOME/output/*"; kill -$signal $launcher
    exits $((128 + $(kill -l $signal))) wait $launcher; ls $BG_HOME/output)sh")
            .empty());
}

TEST_CASE_METHOD(Sandbox, "bg-clean takes down the bells of hosts that are gone") {
  finish("a", "true");
  CHECK(out(R"sh(mkdir -p $BG_HOME/conversations/long; cd $BG_HOME/conversations
    ticks=$(cut -d ' ' -f 22 /proc/$$/stat)
    printf 'host=%s\0ticks=%s\0' $$ $ticks >live.bell
    printf 'host=%s\0ticks=1\0' $$ | tee dead.bell long/name.bell  >locked.bell
    touch blank.bell recent.ledger; touch -d '31 days ago' old.ledger live.bell
    flock locked.bell bg-clean --older-than 1d; find . -type f | sort | xargs)sh") ==
        "./blank.bell ./live.bell ./locked.bell ./recent.ledger");
}

TEST_CASE_METHOD(Sandbox, "a batch's command that would not do what it says is refused") {
  out("echo 'x; touch ran' >list");
  const auto [arguments, advice] = GENERATE(table<std::string, std::string>({
      {"sh -c 'echo {}'", "$1"},
      {"/bin/bash -ec 'echo {.}'", "$1"},
      {"-c 'echo >out{#}.txt'", "$BG_ITEM_NUMBER"},
      {"echo {1}", "{1}"},
      {"echo '{= s/a/b/ =}'", "{="},
      {"--each list echo", "one list"},
  }));
  CHECK_THAT(err(125, "bg-run -w --each list " + arguments), contains(advice));
  CHECK(out("ls") == "list");
}

TEST_CASE_METHOD(Sandbox, "a list of commands runs, and -I leaves braces alone") {
  CHECK(out("echo 'echo a; echo b' | bg-run -w --each - sh -c {}") == "a\nb");
  CHECK(out("echo x | bg-run -w --each - -I @ echo '{} {1} @'") == "{} {1} x");
  CHECK(out("echo x | bg-run -w --each - -c 'echo ${1}'") == "x");
  CHECK(out(R"sh(printf 'a\rb\r  \r\nc\r' | bg-run -w --each - echo)sh") == "a\nb\nc");
}

TEST_CASE_METHOD(Sandbox, "status masks the values of variables that are named as secrets") {
  finish("a", "-e API_TOKEN=hush -e db_password=hush -e SSH_KEY=hush -e MODE=fast true");
  CHECK_THAT(out("bg-status $a"),
             contains("API_TOKEN=") && contains("MODE=fast") && !contains("hush"));
}

}  // namespace bg::test
