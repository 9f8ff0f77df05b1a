#include "tests/support/sandbox.hpp"

#include "runtime/process/task_variables.hpp"

// --env-file.

namespace bg::test {

TEST_CASE_METHOD(Sandbox, "an env file reads as in python-dotenv, and what that skips is refused") {
  CHECK(out(R"sh(cat >compare.py <<'END'
import dotenv, dotenv.parser, io, os, random, subprocess

def skips(text):
    return any(found.error for found in dotenv.parser.parse_stream(io.StringIO(text, None)))

def run(name, text, start=''):
    open(name, 'w', encoding='utf-8', newline='').write(start + text)
    return subprocess.run(['bg-run', '-w', '--env-file', name, '/usr/bin/env', '-0'], capture_output=True)

written = r'''
# a comment
export V_EXPORT=yes
  V_SPACED  =  two words   # a comment
V_HASH=a#b
V_EMPTY=
V_LATE= # taken for the value
V_ALONE
'V_QUOTED'=1
V_DOUBLE="tab\t quote\" slash\\ other\x # kept" # dropped
V_SINGLE='tab\t quote\' ${V_EXPORT}'
V_LINES="-----BEGIN-----
  middle

-----END-----"
V_URL=postgres://${V_NOBODY:-me}:pa$$word@${GIVEN}/${V_EMPTY:-unused}${V_ALONE:-unused}?a=b&c=$GIVEN
V_RUN=$(touch ran) `touch ran`; touch ran
V_EXPORT=${V_EXPORT}, again
V_ODD=${V_HASH:?} ${ é 日本
'''
pieces = ['"', '"', "'", "'", '\\', '\\', 'n', ' ', '\t', '\xa0', '#', '=', '$', '${', '}', ':-', ':',
          '${GIVEN}', '${V_1}', 'GIVEN', 'é', 'x', '\nV_MORE=', '\r\n']
random.seed(1)
made = [random.choice(['', 'export ', ' ']) + f'V_{n}' + random.choice(['=', '=', ' = ', '="', "='", ' ']) +
        ''.join(random.choices(pieces, k=random.randrange(7))) + random.choice(['', '"', "'"]) + '\n'
        for n in range(3000)]
# The first would end a quote that is left open, and the second shows that one.
good = [line for line in made if not skips(line) and not skips(line + 'A="a"\nB=\'b\'\n')]
bad = ['A B\n', '=1\n', 'export \n', 'A="open\n', 'A="a"b\n'] + [line for line in made if skips(line)][:10]
assert len(good) > 1000

os.environ['GIVEN'] = 'given'
for text, start in ((written + ''.join(good) + 'V_LAST="c:\\"', ''), (written.replace('\n', '\r\n'), '\ufeff')):
    assert not skips(text)
    ours = dict(entry.split('=', 1) for entry in run('vars', text, start).stdout.decode().split('\0')[:-1])
    theirs = {name: value for name, value in dotenv.dotenv_values('vars', encoding='utf-8-sig').items()
              if value is not None}
    for name in {*theirs, *(name for name in ours if name.startswith('V_'))}:
        if ours.get(name) != theirs.get(name): print(repr(name), repr(ours.get(name)), repr(theirs.get(name)))
for text in bad:
    answer = run('bad', 'A=1\n\n' + text)
    if answer.returncode != 125 or b'/bad, line ' not in answer.stderr: print(repr(text), answer.stderr)
END
    /usr/bin/python3 compare.py; test ! -e ran)sh")
            .empty());
}

TEST_CASE_METHOD(Sandbox, "env files come between the caller and --env, and are never stored") {
  CHECK(out(R"sh(printf 'A=one\nB=one\nC=one\nPORT=1\nBG_TASK_ID=no\nKEY=hunter2\n' >one
    printf 'B=two\nAT=${A}:${C}:${PORT}\n' >two
    a=$(A=caller D=caller bg-run --durable --port auto --env-file one --env-file two -e C=given \
      --ready-cmd 'test $KEY' --stop-cmd 'echo $KEY $PORT >stopped; kill $BG_PID' \
      -c 'echo $A $B $C $D $AT $PORT $BG_TASK_ID; exec sleep 99')
    bg-wait --ready $a >/dev/null; printed $a one; port=$(field $a port)
    bg-logs $a | sed "s/$port/PORT/g; s/$a/ID/"
    bg-store backup saved >/dev/null; bg-status $a >shown; bg-status --json $a >>shown
    not grep -rqD skip hunter2 "$BG_HOME" saved shown; not grep -q '\.digest' saved
    rm one; bg-kill $a >/dev/null; test "$(<stopped)" = "hunter2 $port"
    eventually test ! -e "$BG_HOME/output/$a.digest")sh") ==
        "one two given caller one:given:PORT PORT ID");
}

TEST_CASE_METHOD(Sandbox, "each attempt of a task or an item reads its env files again") {
  CHECK(out(R"sh(step='echo $N; echo "N=\${N}${N}+" >vars; test ${#N} -gt 2'
    echo 'N=${N}1' >vars; N=0 bg-run -w --retries 1 --env-file vars -c "$step" 2>/dev/null
    echo 'N=${N}1' >vars; echo item | N=0 bg-run -w --each - --retries 1 --env-file vars -c "$step # \$1" 2>/dev/null |
      tail -1)sh") == "01\n001+\n001+");

  out("echo A=1 >vars");
  const Recipe recipe{.envFiles = {work() + "/vars"}};
  const std::string id = start("a", "--hold --env-file vars -c 'echo is $A; exec sleep 99'");
  const auto changedAfter = [&](const std::string& script) {
    out(script);
    return envFilesHaveChanged(Home(home()), id, recipe);
  };
  CHECK_FALSE(changedAfter("echo A=2 >vars"));
  CHECK_FALSE(changedAfter(R"(bg-edit $a --release; printed $a 'is 2'; echo 'A="2" # two' >vars)"));
  CHECK(changedAfter("echo A=3 >vars"));
  CHECK_FALSE(changedAfter("bg-restart $a; printed $a 'is 3'"));
}

TEST_CASE_METHOD(Sandbox, "an env file that cannot be read is named, and never quoted") {
  out(R"sh(mkfifo fifo; printf 'A=1\nKEY="hunter2\n' >open; printf 'A\0=\0' >wide
    { echo A=1; for _ in {1..40}; do echo 'A=${A}${A}'; done; } >doubling)sh");
  const auto why = [&](const std::string& file) {
    return err(125, "bg-run --env-file " + file + " true");
  };
  CHECK_THAT(why("missing"), contains("/missing: No such file"));
  CHECK_THAT(why("fifo"), contains("/fifo: it must be a regular file"));
  CHECK_THAT(why("wide"), contains("Save the file as UTF-8"));
  CHECK_THAT(why("doubling"), contains("line 18: the variable is past the limit"));
  CHECK_THAT(why("open --hold"),
             contains("/open, line 2: its quote is never") && !contains("hunter2"));
  CHECK_THAT(out(R"sh(test ! -e "$BG_HOME"; a=$(bg-run --hold --env-file later true); cp open later
    bg-edit $a --release; ended $a; not grep -rqD skip hunter2 "$BG_HOME"; field $a reason error)sh"),
             contains("start_failed Cannot read the env file") && contains("/later, line 2"));
}

TEST_CASE_METHOD(Sandbox, "the env of a project's task is filled in from its files and its port") {
  out("echo 'HOST=db:${BG_PORT_DB}' >vars; echo EMPTY= >>vars");
  Recipe recipe{
      .env = {"BG_PORT_DB=5", "URL=${HOST}/${PORT}", "PORT=1", "HOST=${URL}$$${EMPTY:-x}$${URL}"},
      .expandsEnv = true,
      .envFiles = {work() + "/vars"}};
  CHECK(attemptVariables(recipe, 7).values == Variables{{"BG_PORT_DB", "5"},
                                                        {"EMPTY", ""},
                                                        {"HOST", "db:5/7$x${URL}"},
                                                        {"PORT", "7"},
                                                        {"URL", "db:5/7"}});
  recipe.env = {"A=${NEVER_SET}"};
  CHECK_THROWS_WITH(attemptVariables(recipe, 7), contains("Cannot set A: NEVER_SET is not set"));
}

}  // namespace bg::test
