#include "cmd/agents/mcp/status_tool.hpp"

#include "cmd/views/item_layout.hpp"
#include "cmd/views/task_text.hpp"
#include "runtime/lookup/lineage.hpp"
#include "runtime/lookup/listing.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg::mcp {
namespace {

struct Listing {
  std::vector<Task> tasks;
  bool moreMatch = false;     ///< A later offset has more.
  bool olderLeftOut = false;  ///< Only a search reaches those.
};

/// As it was typed: a shell's script without the shell.
std::string typedCommand(const Task& task) {
  const Json argv = Json::parse(task.argvJson);
  const bool isScript =
      argv.size() == 3 && argv[1] == "-c" && argv[0].get<std::string>().ends_with("sh");
  return isScript ? argv[2].get<std::string>() : task.command;
}

/// And what runs from the project's file, so that an agent starts no second server beside it.
Listing ownTasks(Database& database, const CallContext& context, int64_t offset) {
  const std::string& owner = context.owner;
  Listing listing{.tasks = currentTasks(database, owner)};
  std::vector<Task>& tasks = listing.tasks;
  const auto ended = static_cast<int>(std::ranges::count_if(tasks, std::not_fn(&Task::running)));
  listing.olderLeftOut = std::ssize(lastFinishedIds(database, owner, {}, ended + 1)) > ended;
  if (const Origin origin = Origin::of(context.directory); origin.project) {
    std::vector<Task> shared;
    forEachMatch(database, {.statuses = {Status::Running}, .place = origin.project},
                 [&](const Task& task) {
                   if (task.projectFile && task.owner != owner) shared.push_back(task);
                   return true;
                 });
    tasks.insert(std::ranges::find_if_not(tasks, &Task::running), shared.begin(), shared.end());
  }
  tasks.erase(tasks.begin(), tasks.begin() + std::min<int64_t>(offset, std::ssize(tasks)));
  return listing;
}

/// The project's tasks that have all the words of `search`, newest first.
Listing matchingTasks(Database& database, const CallContext& context, std::string search,
                      int64_t offset) {
  constexpr size_t kMostMatches = 20;
  std::ranges::replace(search, '*', ' ');
  search = caseFolded(search);
  const std::vector<std::string_view> words = split(search, ' ');
  // Where the directory is gone, so is its project, and the owner's tasks are the nearest.
  const Origin origin = Origin::of(context.directory);
  const TaskFilter filter =
      origin.directory ? TaskFilter{.place = origin.place()} : TaskFilter{.owner = context.owner};
  Listing listing;
  forEachMatch(database, filter, [&](const Task& task) {
    const std::string text = caseFolded(
        formatted("{}\n{}\n{}", task.name, typedCommand(task), task.description.value_or("")));
    const auto isInText = [&](std::string_view word) {
      return text.find(word) != std::string::npos;
    };
    if (!std::ranges::all_of(words, isInText) || offset-- > 0) return true;
    listing.moreMatch = listing.tasks.size() == kMostMatches;
    if (!listing.moreMatch) listing.tasks.push_back(task);
    return !listing.moreMatch;
  });
  return listing;
}

std::string entryFor(Database& database, const Task& task, const std::string& owner) {
  constexpr size_t kLongestText = 160;
  const auto shown = [](std::string_view text) {
    return visible(abbreviated(trimmed(text), kLongestText));
  };
  std::string entry = statusLine(database, task);
  // By default the name is the command.
  if (const std::string command = typedCommand(task); trimmed(command) != task.name)
    entry += "\n  command: " + shown(command);
  if (task.description) entry += "\n  description: " + shown(*task.description);
  entry +=
      formatted("\n  in {}, {}", visible(task.cwd), timeText(task.createTime, "%Y-%m-%d %H:%M"));
  if (task.owner != owner) entry += ", of the owner " + shown(task.owner);
  return entry;
}

void listTasks(const ToolCall& call, Database& database, const std::optional<std::string>& search) {
  constexpr int64_t kRoomForNote = 150;
  const int64_t offset = call.arguments.count("offset", 0, INT32_MAX).value_or(0);
  Listing listing = search ? matchingTasks(database, call.context, *search, offset)
                           : ownTasks(database, call.context, offset);
  Json snapshots = Json::array();
  std::string text;
  for (const Task& task : listing.tasks) {
    const std::string entry = entryFor(database, task, call.context.owner);
    if (call.brief && !text.empty() &&
        std::ssize(text) + std::ssize(entry) > kBriefBytes - kRoomForNote) {
      listing.moreMatch = true;
      break;
    }
    text += (text.empty() ? "" : "\n") + entry;
    snapshots.push_back(snapshotOf(task));
  }
  if (text.empty() && offset > 0) text = "No more tasks.";
  if (text.empty()) text = search ? "No task of this project matches." : "No background tasks.";
  std::string more;
  if (listing.moreMatch) {
    more = formatted("There are more. Call again with offset {}.", offset + std::ssize(snapshots));
  } else if (listing.olderLeftOut) {
    more = "Older tasks are left out. Find them with search, where \"*\" matches all.";
  }
  Json structured{{"tasks", std::move(snapshots)}};
  if (!more.empty()) structured["more"] = more;
  call.reply(more.empty() ? text : formatted("{}\n[{}]", text, more), std::move(structured));
}

/// A page of the table of a batch, and of those that ran its items again.
std::string itemsText(const ToolCall& call, Database& database, const Task& batch) {
  constexpr size_t kMostRows = 20;
  constexpr size_t kWidth = 240;
  BatchLine batches = BatchLine::of(batch);
  try {
    batches = joinedBatches(database, batch);
  } catch (const Error&) {
    // Part of its line has been cleaned away, and its own items are still true.
  }
  const std::optional<std::string> sort = call.arguments.text("sort");
  const int64_t offset = call.arguments.count("offset", 0, INT32_MAX).value_or(0);
  ItemTable table(database, batches);
  std::vector<Item> page;
  bool more = false;
  int64_t skipped = 0;
  table.forEach({}, sort, [&](const Item& item) {
    more = page.size() == kMostRows;
    if (!more && skipped++ >= offset) page.push_back(item);
    return !more;
  });
  if (page.empty()) return offset > 0 ? "\nNo more items." : "";
  const ItemLayout layout(table, page, kWidth, sort);
  std::string text = '\n' + abbreviated(layout.heading(), kWidth);
  int64_t next = offset;
  for (const Item& item : page) {
    // Half, which leaves room for the longest line and the notes.
    if (std::ssize(text) > kBriefBytes / 2) break;
    text += '\n' + abbreviated(layout.line(item), 2 * kWidth);
    ++next;
  }
  if (batches.ids.size() > 1) text += "\n[Each item is from the newest rerun that ran it.]";
  if (const std::string leftOut = layout.leftOutText(); !leftOut.empty())
    text += formatted("\n[{}. To see one, sort by it.]", leftOut);
  if (more || next < offset + std::ssize(page))
    text += formatted("\n[There are more. Call again with offset {}.]", next);
  return text;
}

void showStatus(const ToolCall& call) {
  Database database(Home::locate());
  const std::optional<std::string> search = call.arguments.text("search");
  const std::optional<std::string> id = call.arguments.text("taskId");
  if (search && !trimmed(id.value_or("")).empty())
    throw UsageError("Give taskId or search, not both");
  const bool sorts = call.arguments.text("sort").has_value();
  if (sorts && (search || !id)) throw UsageError("sort needs the taskId of a batch");
  if (search || !id) return listTasks(call, database, search);
  const Task task = call.namedTask(database);
  if (sorts && !task.itemsJson) throw UsageError("sort needs the taskId of a batch");
  const std::string hint = bufferingHint(database, task);
  const std::string items = task.itemsJson ? itemsText(call, database, task) : "";
  Json structured{{"tasks", Json::array({snapshotOf(task)})}};
  if (!items.empty()) structured["table"] = items.substr(1);
  call.reply(statusLine(database, task) + (hint.empty() ? "" : formatted("\n{}.", hint)) + items,
             std::move(structured));
}

}  // namespace

Tool statusTool() {
  using enum Parameter::Type;
  return {"bg_status",
          Tool::Effect::Looks,
          "Look once at a task, or at your running and recent tasks. Never a way to wait: use "
          "bg_wait. A notification needs no confirming.",
          // An empty ID may be a failed attempt to name a task, which a list would hide.
          {{"taskId", String, kTaskIdHelp, false, true},
           {"search", String,
            "Find this project's tasks by words of their name, command or description."},
           {"offset", Number, "Skip this many of a list."},
           {"sort", String, "A batch's items by this column; -NAME descends."}},
          showStatus};
}

}  // namespace bg::mcp
