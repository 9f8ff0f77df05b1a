#include "cmd/project/toml_file.hpp"

// Its assertions are about its input, which is a user's. It reports such input right after them.
#define TOML_ASSERT(condition) static_cast<void>(0)
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include <algorithm>
#include <array>

#include "cmd/project/file_keys.hpp"
#include "runtime/sweep/grid.hpp"
#include "store/base/spelling.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/model/task_options.hpp"

namespace bg {
namespace {

struct TomlEntry {
  std::string key;
  const toml::node* value;
  toml::source_position position;
};

/// The library keeps them sorted by key.
std::vector<TomlEntry> entriesAsWritten(const toml::table& table) {
  std::vector<TomlEntry> entries;
  for (const auto& [key, value] : table)
    entries.push_back({std::string(key.str()), &value, key.source().begin});
  std::sort(entries.begin(), entries.end(), [](const TomlEntry& one, const TomlEntry& other) {
    return one.position < other.position;
  });
  return entries;
}

std::optional<std::string> scalarText(const toml::node& node, const KeyShape& shape) {
  if (const auto* flag = node.as_boolean(); flag != nullptr && shape.isFlag)
    return flag->get() ? "true" : "false";
  if (const auto* text = node.as_string(); text != nullptr && !shape.isFlag) return text->get();
  if (const auto* number = node.as_integer(); number != nullptr && shape.takesInteger)
    return std::to_string(number->get());
  if (const auto* number = node.as_floating_point(); number != nullptr && shape.takesFraction)
    return formatted("{:f}", number->get());
  return std::nullopt;
}

/// A number or a boolean as it stands in the file, so that 1.10 and 1e-3 reach the program as
/// typed.
std::string scalarAsWritten(std::string_view text, const toml::node& node) {
  text = withoutByteOrderMark(text);
  const toml::source_position begin = node.source().begin;
  for (size_t line = 1; line < begin.line; ++line) text.remove_prefix(text.find('\n') + 1);
  for (size_t column = 1; column < begin.column && !text.empty(); ++column)
    text.remove_prefix(firstCharacter(text).bytes.size());
  std::string written(text.substr(0, text.find_first_of(",]}# \t\r\n")));
  std::erase(written, '_');
  return written;
}

class TomlTaskReader {
 public:
  TomlTaskReader(const ProjectFile& file, std::string_view text, const TomlEntry& entry)
      : file_(file), text_(text), task_{.name = entry.key, .line = entry.position.line} {}

  FileTask read(const toml::table& table, const std::vector<const TaskOption*>& options) {
    const bool hasNeeds = std::ranges::any_of(options, [&](const TaskOption* option) {
      return std::holds_alternative<Until>(option->member) && table.contains(option->name());
    });
    for (const TomlEntry& entry : entriesAsWritten(table)) {
      const auto option = std::ranges::find(options, entry.key, &TaskOption::name);
      if (entry.key == "run") {
        takeRun(entry);
      } else if (entry.key == "manual") {
        task_.manual = textOf(entry, *entry.value, {.isFlag = true}) == "true";
      } else if (entry.key == "each" && hasNeeds && entry.value->is_string()) {
        // A task that it needs may make the list, so one that is there now would be the last run's.
        const std::string list = file_.resolved(textOf(entry, *entry.value, {}));
        give(entry, *entry.value, *findTaskOption("each-from"), shellQuoted({"cat", list}));
      } else if (option != options.end()) {
        takeOption(entry, **option);
      } else {
        refuseKey(entry, options);
      }
    }
    if (table.contains("run") == table.contains("command")) {
      throw FileError(
          file_.path, task_.line,
          formatted("{} needs one command, as in run = \"npm start\"", visible(task_.name)));
    }
    Recipe& recipe = task_.recipe;
    recipe.expandsEnv = std::ranges::any_of(
        recipe.env, [](const std::string& entry) { return entry.find('$') != std::string::npos; });
    task_.isService = recipe.port || recipe.tellsReadiness() || recipe.restart != Restart::Never ||
                      !recipe.watched.empty() || recipe.every;
    return std::move(task_);
  }

 private:
  [[noreturn]] void refuse(const toml::node& node, std::string_view cause) const {
    throw FileError(file_.path, node.source().begin.line, cause);
  }

  [[noreturn]] void refuseKey(const TomlEntry& entry,
                              const std::vector<const TaskOption*>& options) const {
    std::vector<std::string> keys{"run", "manual"};
    for (const TaskOption* option : options) keys.emplace_back(option->name());
    std::string hint =
        entry.key == "name" ? ". A task's name is in its header" : didYouMean(entry.key, keys);
    if (hint.empty())
      hint = ". The keys are run, manual and the long options of bg-run, such as after";
    throw FileError(
        file_.path, entry.position.line,
        formatted("{} has the unknown key '{}'{}", visible(task_.name), visible(entry.key), hint));
  }

  [[nodiscard]] std::string textOf(const TomlEntry& entry, const toml::node& node,
                                   const KeyShape& shape) const {
    std::optional<std::string> text = scalarText(node, shape);
    if (!text) refuse(node, formatted("{} must be {}", visible(entry.key), shape.text()));
    return std::move(*text);
  }

  void takeRun(const TomlEntry& entry) {
    const toml::array* words = entry.value->as_array();
    if (words == nullptr) {
      return give(entry, *entry.value, *findTaskOption("command"),
                  textOf(entry, *entry.value, {.takesList = true}));
    }
    for (const toml::node& word : *words)
      task_.program.push_back(textOf(entry, word, {.takesInteger = true, .takesList = true}));
    task_.recipe.argv = task_.program;
  }

  void takeOption(const TomlEntry& entry, const TaskOption& option) {
    const KeyShape shape = shapeOf(option);
    const toml::array* list = shape.takesList ? entry.value->as_array() : nullptr;
    const toml::table* table = shape.takesTable ? entry.value->as_table() : nullptr;
    if (table != nullptr && option.syntax == TaskOption::Syntax::Grid) {
      for (const TomlEntry& grid : entriesAsWritten(*table))
        give(entry, *grid.value, option, grid.key + '=' + gridValues(grid));
    } else if (table != nullptr) {
      for (const TomlEntry& variable : entriesAsWritten(*table)) {
        // No fraction: the version 1.10 would become 1.1.
        const KeyShape ofValue{.isFlag = variable.value->is_boolean(), .takesInteger = true};
        give(entry, *variable.value, option,
             variable.key + '=' + textOf(variable, *variable.value, ofValue));
      }
    } else if (list == nullptr) {
      give(entry, *entry.value, option, textOf(entry, *entry.value, shape));
    } else if (option.repeats()) {
      for (const toml::node& node : *list) give(entry, node, option, textOf(entry, node, shape));
    } else {
      std::vector<std::string> parts;
      for (const toml::node& node : *list) parts.push_back(textOf(entry, node, shape));
      give(entry, *list, option, joined(parts, ","));
    }
  }

  /// A string is what --grid takes. In an array it is one value, or a range.
  [[nodiscard]] std::string gridValues(const TomlEntry& grid) const {
    const auto valueOf = [&](const toml::node& node) {
      if (const auto* text = node.as_string()) return text->get();
      if (node.is_number() || node.is_boolean()) return scalarAsWritten(text_, node);
      refuse(node,
             formatted("the grid {} must be an array of strings and numbers, or a string such "
                       "as \"1..5\"",
                       visible(grid.key)));
    };
    const toml::array* list = grid.value->as_array();
    if (list == nullptr) return valueOf(*grid.value);
    std::vector<std::string> values;
    for (const toml::node& node : *list) values.push_back(gridValueText(valueOf(node)));
    return joined(values, ",");
  }

  void give(const TomlEntry& entry, const toml::node& node, const TaskOption& option,
            std::string text) {
    if (const Until* until = std::get_if<Until>(&option.member)) {
      task_.needs.push_back({std::move(text), *until, node.source().begin.line});
      return;
    }
    try {
      giveOption(file_, task_, option, std::move(text));
    } catch (const UsageError& error) {
      refuse(node, formatted("{}: {}", entry.key, error.what()));
    }
  }

  const ProjectFile& file_;
  std::string_view text_;
  FileTask task_;
};

}  // namespace

std::vector<FileTask> tasksOfToml(const ProjectFile& file, std::string_view text) {
  toml::table root;
  try {
    root = toml::parse(text);
  } catch (const toml::parse_error& error) {
    // The library takes a bare word for the start of nan, inf, true or false.
    const bool metWord =
        std::ranges::any_of(std::array{"expected 'nan'", "expected 'inf'", "expected 'true'",
                                       "expected 'false'", "value type"},
                            [&](const char* words) {
                              return error.description().find(words) != std::string_view::npos;
                            });
    throw FileError(
        file.path, error.source().begin.line,
        metWord ? "This value is not TOML. Put text in quotes" : visible(error.description()));
  }
  const std::vector<const TaskOption*> options = fileOptions();
  std::vector<FileTask> tasks;
  for (const TomlEntry& section : entriesAsWritten(root)) {
    if (section.key != "task") {
      const std::string hint = didYouMean(section.key, {"task"});
      throw FileError(
          file.path, section.position.line,
          formatted("Unknown key '{}'{}", visible(section.key),
                    hint.empty() ? ". Every key belongs under a header such as [task.web]" : hint));
    }
    const auto tableOf = [&](const TomlEntry& entry) -> const toml::table& {
      if (const toml::table* table = entry.value->as_table()) return *table;
      throw FileError(file.path, entry.position.line,
                      "A task starts with a header that names it, such as [task.web]");
    };
    for (const TomlEntry& entry : entriesAsWritten(tableOf(section)))
      tasks.push_back(TomlTaskReader(file, text, entry).read(tableOf(entry), options));
  }
  return tasks;
}

}  // namespace bg
