// Builds on: runtime_sweep
// Builds on: runtime/batch/item_command.cpp runtime/slurm/arguments.cpp
#include <algorithm>
#include <filesystem>

#include "runtime/batch/item_command.hpp"
#include "runtime/process/descriptors.hpp"
#include "runtime/slurm/arguments.hpp"
#include "store/base/strings.hpp"
#include "store/sqlite/database.hpp"
#include "tests/fuzz/target.hpp"
#include "runtime/sweep/sweep.hpp"

namespace bg::fuzz {
namespace {

using namespace std::string_literals;
using Words = std::vector<std::string>;

std::optional<Words> itemsIn(const std::string& list, bool nulEnded) {
  // Every source is handed one, though a file's does not use it.
  static Database database(Home(std::filesystem::absolute("store")), Database::Access::Create);
  const Fd file = memoryFile(list);
  return accepted([&] {
    Recipe recipe{.listIsNulEnded = nulEnded};
    const ItemSource source = sweepItems(recipe, textOfFile(formatted("/proc/self/fd/{}", file.get())));
    Words values;
    for (std::vector<Item> page; !(page = source(database)).empty();) {
      for (const Item& item : page) {
        values.push_back(item.value);
        require(item.number == std::ssize(values), "items are numbered in order");
      }
    }
    return values;
  });
}

void checkList(const std::string& list) {
  const auto strings = split(list, '\0');
  require(itemsIn(list, true) == Words(strings.begin(), strings.end()), "-0 keeps every byte");

  const auto lines = itemsIn(list, false);
  require(lines.has_value() == (list.find('\0') == std::string::npos), "only a NUL is refused");
  if (!lines) return;
  for (const std::string& line : *lines) {
    require(!trimmed(line).empty() && line.find_first_of("\r\n") == std::string::npos &&
                list.find(line) != std::string::npos,
            "an item is one line of the list, and not blank");
  }
  require(itemsIn("\xEF\xBB\xBF" + joined(*lines, "\r\n"), false) == lines,
          "a list saved on Windows has the same items");
  if (list.starts_with("\xEF\xBB\xBF")) return;
  // A file is read 64 KiB at a time.
  const std::string blank(size_t{64} * 1024 - list.size() / 2 - 1, ' ');
  require(itemsIn(blank + '\n' + list, false) == lines, "the end of a page cuts no item");
}

/// An item on the first line, and a word of the command on each other.
void checkItemCommand(const std::string& input) {
  std::string rest = input;
  const std::string item = takeLine(rest);
  Recipe recipe;
  for (const std::string_view word : split(rest, '\n')) recipe.argv.emplace_back(word);
  const Words command = itemCommand(recipe, item, 7, 2);
  Words appended = recipe.argv;
  appended.push_back(item);
  require(command.size() == recipe.argv.size() || command == appended, "an item splits no word");
  if (rest.find('{') == std::string::npos)
    require(command == appended, "an item comes last by default");

  recipe.argv = {"<{}>", "{#}{%}", "{/}", "{.}", "{/.}", "{//}"};
  const Words parts = itemCommand(recipe, item, 7, 2);
  require(parts[0] == '<' + item + '>' && parts[1] == "72", "nothing in an item is replaced");
  require(parts[2] == std::filesystem::path(item).filename().string(), "{/} is the file's name");
  require(
      item.starts_with(parts[3]) && parts[3].ends_with(parts[4]) && parts[2].starts_with(parts[4]),
      "{.} and {/.} drop only an extension");
  require(parts[5] == "." || (!parts[5].empty() && item.starts_with(parts[5])),
          "{//} starts the path");
}

/// A word on each line.
void checkSlurmArguments(const std::string& input) {
  const auto optionsOf = [](const auto& words) {
    return accepted([&] {
      Words options;
      for (const auto& word : words) addSlurmArgument(options, std::string(word));
      return options;
    });
  };
  const auto options = optionsOf(split(input, '\n'));
  if (!options) return;
  require(optionsOf(*options) == options, "a rerun takes the stored options as they are");
  Recipe recipe;
  recipe.slurmArguments = *options;
  const Words forJob = allocationOptions(recipe);
  const Words forSteps = stepOptions(recipe);
  for (const std::string& option : *options) {
    require(option.starts_with('-') && option != "-" && option != "--",
            "no word can be srun's program");
    for (const char* reserved : {"-J", "-o", "-N2", "--job-name=", "--out=", "--ntasks=2"}) {
      require(!option.starts_with(reserved), "the job keeps its name, its output and its one copy");
    }
    require(std::ranges::count(forJob, option) + std::ranges::count(forSteps, option) > 0,
            "a batch drops no option");
  }
}

const Target kLists("lists", checkList,
                    {"a b\n\n c\r\nd\re", "\xEF\xBB\xBFone\r\n", "a\0\0b\nc\0"s,
                     "\xFF\xFEx\0\n\0"s});

const Target kItemCommands("item-commands", checkItemCommand,
                           {"dir/a.tar.gz\ncp\n{}\n{//}/{/.}-{#}.{%}", "/{}/.x/\necho"});

const Target kSlurmArguments("slurm-arguments", checkSlurmArguments,
                             {"-p\ngpu\n--time\n10\n-N1", "--mem-per-cpu=1G\n-uc\n2\n--ntasks\n1"});

}  // namespace
}  // namespace bg::fuzz
