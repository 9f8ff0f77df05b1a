#include <nlohmann/json.hpp>

#include "cmd/agents/setup/steps.hpp"
#include "cmd/cli/console.hpp"
#include "cmd/cli/entry.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/model/home.hpp"

namespace bg::setup_command {
namespace {

constexpr Manual kManual{
    .name = "bg-setup",
    .summary = "install bg's plugin in a coding agent, or its unit for boot",
    .usage = "[--remove] [--json] HOST\n[--json]",
    .description =
        "Installs the plugin for you, in every project, through the host's own installer where it "
        "has one. HOST is claude, codex, gemini, opencode or pi. It asks nothing, keeps your other "
        "settings and grants no permission. It says what it changed, and what is left for you to "
        "approve.\n"
        "With boot in place of HOST, it installs a systemd user unit that runs bg-resume on the "
        "present store.\n"
        "Without HOST, it lists the hosts and whether each is set up. A plugin goes on working "
        "when bg is upgraded in place. After moving bg, or when the list says outdated, set the "
        "host up again.",
    .examples = R"(bg-setup
bg-setup claude
bg-setup --remove codex)",
    .operand = "TARGET"};

std::string_view stateName(SetupState state) {
  if (state == SetupState::Absent) return "not set up";
  return state == SetupState::Current ? "set up" : "outdated";
}

Json describe(const SetupTarget& target) {
  const std::optional<std::string> program = findProgram(target.program);
  Json facts{{"name", target.name},
             {"title", target.title},
             {"program", program ? Json(*program) : Json()},
             {"state", nullptr},
             {"error", nullptr}};
  try {
    facts["state"] = stateName(target.state());
  } catch (const Error& error) {
    facts["error"] = error.what();
  }
  return facts;
}

/// A plugin is of no use where no task can be recorded.
void requireUsableStore() {
  static_cast<void>(Home::locate().checkUsable());
}

int list(bool json) {
  Json all = Json::array();
  bool failed = false;
  for (const SetupTarget* target : setupTargets()) {
    const Json facts = all.emplace_back(describe(*target));
    const bool known = facts["error"].is_null();
    failed = failed || !known;
    if (json) continue;
    const std::string state = known ? facts["state"].get<std::string>() : "unknown";
    const std::string place =
        facts["program"].is_null() ? "not on PATH" : visible(facts["program"].get<std::string>());
    printLine(formatted("{:<9} {:<11} {}", target->name, state, place));
    if (!known) warn(facts["error"].get<std::string>());
  }
  if (json) printLine(jsonText({{"targets", all}}));
  requireUsableStore();
  return failed ? 1 : 0;
}

void change(const SetupTarget& target, bool remove, Changes& changes) {
  if (!remove) requireUsableStore();
  if (target.state() == (remove ? SetupState::Absent : SetupState::Current)) return;
  if (remove) return target.remove(changes);
  if (target.needsProgram && !findProgram(target.program)) {
    throw Error(formatted("Cannot set up {}: {} is not on PATH", target.title, target.program));
  }
  target.install(changes);
}

int apply(const SetupTarget& target, bool remove, bool json) {
  Changes changes;
  std::optional<std::string> failure;
  try {
    change(target, remove, changes);
  } catch (const Error& error) {
    failure = error.what();
  }
  const auto steps = split(remove || failure ? "" : target.userSteps, '\n');
  if (json) {
    Json report = describe(target);
    if (failure) report["error"] = *failure;
    report["changes"] = changes;
    report["userSteps"] = steps;
    printLine(jsonText(report));
  } else {
    for (const std::string& done : changes) printLine(visible(done));
  }
  if (failure) throw Error(*failure);
  if (json) return 0;
  printLine(formatted("{} is {}.{}", target.title, remove ? "not set up" : "set up",
                      changes.empty() ? " Nothing was changed." : ""));
  if (!steps.empty()) printLine("Left for you, if you have not done it:");
  for (const std::string_view step : steps) printLine(formatted("- {}", step));
  return 0;
}

int setup(CommandLine& line) {
  bool remove = false;
  bool json = false;
  line.flag("--remove", "Take the plugin out again. Tasks are kept.", remove);
  line.flag(
      "--json",
      "Print {name, title, program, state, error, changes, userSteps}; without HOST, {targets}.",
      json);
  const std::vector<std::string> names = line.parse();
  if (names.size() > 1 || (remove && names.empty())) throw UsageError("Give one host");
  return names.empty() ? list(json) : apply(parseSetupTarget(names[0]), remove, json);
}

const LinkedCommand kLinked(kManual, setup);

}  // namespace
}  // namespace bg::setup_command
