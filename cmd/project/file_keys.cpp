#include "cmd/project/file_keys.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "cmd/run/option_value.hpp"
#include "cmd/views/json.hpp"
#include "store/base/strings.hpp"
#include "store/model/task_options.hpp"

namespace bg {
namespace {

Json schemaOf(const TaskOption& option) {
  const KeyShape shape = shapeOf(option);
  Json types = Json::array({shape.isFlag ? "boolean" : "string"});
  if (shape.takesInteger) types.push_back(shape.takesFraction ? "number" : "integer");
  Json schema{{"description", option.help}, {"type", types}};
  if (shape.takesList) {
    schema["type"].push_back("array");
    schema["items"] = {{"type", types}};
  }
  if (shape.takesTable) {
    schema["type"].push_back("object");
    Json& entry = schema["additionalProperties"];
    entry = {{"type", Json::array({"string", "integer", "boolean"})}};
    if (option.syntax == TaskOption::Syntax::Grid) {
      entry = {{"type", Json::array({"string", "number", "boolean", "array"})},
               {"items", {{"type", Json::array({"string", "number", "boolean"})}}},
               {"minItems", 1}};
    }
  }
  return schema;
}

}  // namespace

std::string KeyShape::text() const {
  if (isFlag) return "true or false";
  if (takesTable) return "a table, as in { NAME = \"value\" }";
  return formatted("{}a string in quotes{}",
                   !takesInteger   ? ""
                   : takesFraction ? "a number or "
                                   : "a whole number or ",
                   takesList ? ", or an array of them" : "");
}

std::vector<const TaskOption*> fileOptions() {
  // The header has the name, bg-up decides what to replace, and the rest is about an earlier task.
  constexpr auto kNoKeys =
      std::to_array<std::string_view>({"", "name", "replace", "rerun", "no-after", "no-alert"});
  std::vector<const TaskOption*> options;
  for (const TaskOption& option : taskOptions()) {
    if (std::ranges::count(kNoKeys, option.name()) == 0) options.push_back(&option);
  }
  return options;
}

KeyShape shapeOf(const TaskOption& option) {
  using enum TaskOption::Syntax;
  const auto isOneOf = [&](std::initializer_list<TaskOption::Syntax> syntaxes) {
    return std::ranges::count(syntaxes, option.syntax) > 0;
  };
  return {.isFlag = option.syntax == Flag,
          .takesInteger = isOneOf(
              {Integer, Jobs, Retries, Port, Duration, TimeLimit, OutputCap, Size, Signal, Slots}),
          .takesFraction = isOneOf({Duration, TimeLimit}),
          .takesList = option.repeats() || option.syntax == Slots,
          .takesTable = isOneOf({Assignment, Grid})};
}

void giveOption(const ProjectFile& file, FileTask& task, const TaskOption& option,
                std::string text) {
  const bool isStored = !std::holds_alternative<std::monostate>(option.member);
  // Such a flag counts by being given.
  if (!isStored && option.syntax == TaskOption::Syntax::Flag && text != "true") return;
  const bool isPath = (option.syntax == TaskOption::Syntax::Path && !trimmed(text).empty()) ||
                      (option.name() == "shell" && text.find('/') != std::string::npos);
  if (isPath && text == "-")
    throw UsageError("a file's task has no standard input to read. Name a file");
  if (isPath) text = file.resolved(text);
  applyOption(option, text, task.recipe);
  if (option.name() == "command") {
    if (trimmed(text).empty()) throw UsageError("it is empty");
    task.recipe.argv = {"/bin/sh", "-c", text};
  }
  task.options.add(option, std::move(text), std::string(option.name()));
}

std::string projectSchema() {
  Json keys{{"run",
             {{"description",
               "A string is a script for /bin/sh. An array is a program and its exact arguments."},
              {"type", Json::array({"string", "array"})},
              {"items", {{"type", Json::array({"string", "integer"})}}},
              {"minItems", 1}}},
            {"manual",
             {{"description", "Start it only when it is named or needed."}, {"type", "boolean"}}}};
  for (const TaskOption* option : fileOptions())
    keys[std::string(option->name())] = schemaOf(*option);
  const auto needing = [](const char* key) { return Json{{"required", Json::array({key})}}; };
  const Json task{{"type", "object"},
                  {"properties", keys},
                  {"additionalProperties", false},
                  {"oneOf", Json::array({needing("run"), needing("command")})}};
  const Json tasks{{"description", "The project's tasks, by name."},
                   {"type", "object"},
                   {"additionalProperties", task}};
  return Json{{"$schema", "http://json-schema.org/draft-07/schema#"},
              {"title", "bg.toml"},
              {"type", "object"},
              {"properties", {{"task", tasks}}},
              {"additionalProperties", false}}
      .dump(2);
}

}  // namespace bg
