#include "cmd/agents/mcp/up_tool.hpp"

#include "cmd/project/up_report.hpp"
#include "cmd/project/up_wait.hpp"
#include "store/base/strings.hpp"

namespace bg::mcp {
namespace {

void bringProjectUp(const ToolCall& call) {
  constexpr Millis kUsualPatience = 60s;
  call.adoptEnvironment();
  const ProjectFile file = readProjectFile(findProjectFile(call.directory()));
  const UpOrder order{
      .names = call.arguments.filledTexts("names"), .owner = call.context.owner, .forAgent = true};
  BroughtUp project = bringUp(Home::locate(), file, order);
  Database& database = *project.database;
  Wait wait(database, project.ids(), call.collector(), std::move(project.claims));
  wait.revive();
  UpWait progress(database, wait, project.plan, false);
  const Instant deadline =
      call.deadlineAfter(call.arguments.duration("waitSeconds").value_or(kUsualPatience));
  // A wait stops at the time that its goal gives, where this one only looks again.
  do {
    call.block(database, wait,
               {deadline, [&](const Watcher::Events& events) { return progress.look(events); }});
    progress.look({});
  } while (!progress.awaited().empty() && now() < deadline && call.alerts.empty());

  const UpReport report(database, project.plan, order);
  std::vector<std::string> parts{"Project " + file.origin.place(),
                                 std::string(trimmed(report.table(false)))};
  for (const std::string& sentence : remarksOn(project.plan)) parts.push_back(sentence + '.');
  for (const std::string& cause : report.causes()) parts.push_back(cause);
  if (!progress.awaited().empty())
    parts.push_back(formatted("Still waiting for {}. Call again to wait on.", progress.awaited()));
  const std::string text = joined(parts, "\n");
  if (report.failed()) {
    wait.collect(report.ended());
    throw Error(text);
  }
  Json structured = report.json();
  structured["message"] = text;
  call.reply(text, std::move(structured));
  wait.collect(report.ended());
}

}  // namespace

Tool upTool() {
  using enum Parameter::Type;
  return {"bg_up",
          Tool::Effect::Acts,
          "Bring up the project's bg.toml or Procfile, and learn its ports. Try it before starting "
          "a server.",
          {{"names", Strings, "Its tasks to start. Default: all."},
           {"cwd", String, "A folder of the project."},
           {"waitSeconds", Number, "For readiness. Default: 60."}},
          bringProjectUp};
}

}  // namespace bg::mcp
