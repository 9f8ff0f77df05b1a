#include "tests/support/sandbox.hpp"

// What bg-setup does by itself. tests/hosts has it run the hosts' real installers.

namespace bg::test {
namespace {

/// A copy of bg in an awkward prefix, and a `codex` that is only /bin/true or /bin/false.
class Setup : public Sandbox {
 public:
  Setup() {
    set("prefix", work() + "/it's \"a\" $prefix");
    out(R"sh(mkdir -p "$prefix"/{bin,share} hosts; cp -r $BIN/../share/bg "$prefix/share"
      cp -P $BIN/bg-{tools,setup} "$prefix/bin"; ln -s /bin/true hosts/codex)sh");
  }

  static std::string setup(const std::string& arguments) {
    return R"(env PATH=$PWD/hosts "$prefix/bin/bg-setup" )" + arguments;
  }
};

}  // namespace

TEST_CASE_METHOD(Setup, "setup lists the hosts, and makes no file") {
  CHECK(out(setup("| sed -n 1,2p")) ==
        "claude    not set up  not on PATH\ncodex     not set up  " + work() + "/hosts/codex");
  CHECK(out(setup("--json | jq -c '[.targets[] | .name], .targets[0].program'")) ==
        "[\"claude\",\"codex\",\"gemini\",\"opencode\",\"pi\",\"boot\"]\nnull");
  CHECK(out(setup("--remove ' Gemini-CLI '")) == "Gemini CLI is not set up. Nothing was changed.");
  CHECK(code("test -e ~/.local -o -e $BG_HOME") == 1);
}

TEST_CASE_METHOD(Setup, "setup names the cause of a refusal") {
  CHECK_THAT(err(2, setup("cursor")), contains("'cursor'") && contains("claude, codex, gemini"));
  CHECK_THAT(err(2, setup("--remove")), contains("Give one host"));
  CHECK_THAT(err(2, setup("pi codex")), contains("Give one host"));
  CHECK_THAT(err(1, setup("Claude")), contains("claude is not on PATH"));
  CHECK_THAT(err(1, "HOME= " + setup("codex")), contains("HOME is not set"));
  CHECK_THAT(err(1, "rm -r \"$prefix/share\"; " + setup("codex")),
             contains("Cannot read the plugin") && contains("share/bg/plugins/codex"));
  CHECK(code("test -e ~/.local") == 1);
}

TEST_CASE_METHOD(Setup, "setup leaves damaged settings alone, and lists the other hosts") {
  set("settings", GENERATE("{\"enabledPlugins\":", "[]"));
  out("mkdir ~/.claude; echo $settings >~/.claude/settings.json; ln -s /bin/true hosts/claude");
  CHECK_THAT(err(1, setup("claude")), contains("Cannot read") && contains(".claude/settings.json"));
  const Result listed = sh(setup(""));
  CHECK(listed.code == 1);
  CHECK_THAT(listed.out, contains("claude    unknown") && contains("pi        not set up"));
  CHECK(code("test \"$(<~/.claude/settings.json)\" = $settings") == 0);
}

TEST_CASE_METHOD(Setup, "setup names its own prefix in a plugin, whatever that is called") {
  out(setup("codex"));
  CHECK(out("jq -r .mcpServers.bg.command ~/.local/share/bg/hosts/codex/bg/.mcp.json") ==
        out("echo \"$prefix/bin/bg-mcp\""));
}

TEST_CASE_METHOD(Setup, "setup reports an installer that fails, and what was done before it") {
  out("ln -sf /bin/false hosts/codex");
  const Result result = sh(setup("--json codex >report"));
  CHECK(result.code == 1);
  CHECK_THAT(result.err, contains("Cannot run codex plugin marketplace add") && contains("code 1"));
  CHECK(out("jq -c '[.state, (.changes | length), .userSteps, .error != null]' report") ==
        R"(["outdated",1,[],true])");
  CHECK_THAT(out(setup("--remove codex")), contains("Deleted"));
  CHECK(out(setup("--json | jq -r '.targets[1].state'")) == "not set up");
}

}  // namespace bg::test
