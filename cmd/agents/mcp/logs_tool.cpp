#include "cmd/agents/mcp/logs_tool.hpp"

#include "cmd/views/match_printer.hpp"
#include "cmd/views/task_text.hpp"
#include "runtime/delivery/message.hpp"
#include "runtime/lookup/lineage.hpp"
#include "runtime/reading/selected_output.hpp"
#include "runtime/terminal/client.hpp"
#include "store/base/quantities.hpp"

namespace bg::mcp {
namespace {

/// Keeps as many of the first or the last lines found as fit.
class MatchList : public LineSearch {
 public:
  MatchList(const SearchRequest& request, int64_t room, bool fromEnd, bool namesItems)
      : LineSearch(request), room_(room), fromEnd_(fromEnd), namesItems_(namesItems) {}

  [[nodiscard]] std::string text() const {
    std::string text;
    for (const FoundLine& line : lines_) text += line.text;
    return text;
  }
  [[nodiscard]] int64_t keptMatches() const {
    return std::ranges::count(lines_, true, &FoundLine::matches);
  }
  /// The offset of the first line that came too late for the room.
  [[nodiscard]] std::optional<int64_t> firstLeftOut() const { return firstLeftOut_; }
  [[nodiscard]] int64_t missing() const { return missing_; }

 private:
  void found(const std::string& /*id*/, const FoundLine& line) override {
    if (firstLeftOut_) return;
    FoundLine shown{.text = foundLineText(line, namesItems_ ? itemLabel(line) : ""),
                    .matches = line.matches};
    room_ -= std::ssize(shown.text);
    // The first match is kept in any case, so that paging advances.
    if (room_ < 0 && !fromEnd_ && matchCount() > (line.matches ? 1 : 0)) {
      firstLeftOut_ = line.offset;
      return;
    }
    lines_.push_back(std::move(shown));
    // Context that comes before its match goes first, and a match never gives way to its context.
    while (room_ < 0 && lines_.size() > 1) {
      const bool dropsLast = !line.matches && lines_.front().matches && keptMatches() == 1;
      room_ += std::ssize((dropsLast ? lines_.back() : lines_.front()).text);
      dropsLast ? lines_.pop_back() : lines_.pop_front();
    }
  }
  void missed(const std::string& /*id*/, int64_t count) override { missing_ += count; }

  int64_t room_;
  bool fromEnd_;
  bool namesItems_;
  std::deque<FoundLine> lines_;  ///< Each with its text as the reply has it.
  std::optional<int64_t> firstLeftOut_;
  int64_t missing_ = 0;
};

std::string goneText(int64_t missing) {
  return missing > 0 ? formatted("; {} bytes are gone", missing) : "";
}

void replyWithMatches(const ToolCall& call, Database& database, const Task& task,
                      const OutputSelection& selection, const ExcerptRequest& request) {
  constexpr size_t kLongestLine = 400;
  const bool fromEnd = !request.head && !request.offset;
  MatchList matches(
      {.expression = call.arguments.text("grep").value_or(""),
       .context = call.arguments.count("context", 0, SearchRequest::kMostContext).value_or(0),
       .longestLine = kLongestLine},
      request.maxBytes.value_or(kDefaultJsonLogBytes), fromEnd, !selection.item);
  const int64_t reached = matches.search(database, task, selection, {.offset = request.offset});
  const int64_t next = matches.firstLeftOut().value_or(reached);
  const int64_t missing = matches.missing() + task.output.unsaved;
  const bool cut = matches.keptMatches() < matches.matchCount();
  const std::string text = matches.text();
  call.reply(formatted("{}[{}; {}{}{}; nextOffset {}]", text, stateText(task),
                       counted(matches.matchCount(), "matching line"),
                       cut ? formatted(", the {} {} shown", fromEnd ? "last" : "first",
                                       matches.keptMatches())
                           : "",
                       goneText(missing), next),
             {{"task", snapshotOf(task)},
              {"text", text},
              {"matches", matches.matchCount()},
              {"truncated", cut || missing > 0},
              {"missingBytes", missing},
              {"nextOffset", next}});
}

void replyWithExcerpt(const ToolCall& call, const Task& task, const OutputFile& output,
                      const ExcerptRequest& request) {
  const Json excerpt = logsJson(output, task, request);
  const std::string size =
      excerpt["truncated"] == true
          ? formatted("part of {} bytes, cut from {}", output.end(), task.outputPath)
          : formatted("{} in all", counted(output.end(), "byte"));
  call.reply(formatted("{}\n[{}; {}{}; nextOffset {}]", excerpt["text"].get<std::string>(),
                       stateText(task), size, goneText(excerpt["missingBytes"].get<int64_t>()),
                       excerpt["nextOffset"].get<int64_t>()),
             excerpt);
}

void logs(const ToolCall& call) {
  const bool searches = call.arguments.text("grep").has_value();
  if (searches && call.arguments.flag("screen", false))
    throw UsageError("Give grep or screen, not both");
  if (!searches && call.arguments.count("context", 0, 1) > 0)
    throw UsageError("context needs grep");
  Database database(Home::locate());
  Task task = call.namedTask(database);
  OutputSelection selection{.item = call.arguments.positive("item", kMostItems)};
  // A resumed batch is read with the rest of its list, since an agent has no --joined.
  if (hasPartOfList(task) && !task.rerunAs) selection.joined = joinedBatches(database, task);
  countTruncation(database.home(), task);
  if (call.arguments.flag("screen", false)) {
    const std::string text = screenText(database, task);
    return call.reply(formatted("{}[{}; the screen]", text, stateText(task)),
                      {{"task", snapshotOf(task)}, {"text", text}});
  }
  ExcerptRequest request{.maxBytes = call.arguments.count("maxBytes", 1, kDefaultJsonLogBytes),
                         .offset = call.arguments.count("offset", 0, int64_t{1} << 53),
                         .head = !call.arguments.flag("tail", true),
                         .plain = call.context.plain};
  // A model that fills in every argument means its `tail`.
  if (request.offset == 0 && call.arguments.flag("tail", false)) request.offset.reset();
  constexpr int64_t kLastLineBytes = 150;
  if (call.brief && !request.maxBytes) {
    request.maxBytes = kBriefBytes - kLastLineBytes - std::ssize(task.outputPath) -
                       std::ssize(call.remarkOnName.value_or(""));
  }
  checkSelection(database, task, selection);
  if (searches) return replyWithMatches(call, database, task, selection, request);
  replyWithExcerpt(call, task, openSelected(database, task, selection), request);
}

}  // namespace

Tool logsTool() {
  using enum Parameter::Type;
  return {"bg_logs",
          Tool::Effect::Looks,
          "Read part of a task's output, once. Never a way to wait: use bg_wait.",
          {{"taskId", String, "A task's ID, name, or 'last'.", true},
           {"maxBytes", Number, "At most this many bytes, from 1 to 51200."},
           {"tail", Boolean, "Read the end rather than the start. Default: true."},
           {"offset", Number, "Read from this byte on, such as an earlier read's nextOffset.",
            false, true},
           {"item", Number, "Only this item of a batch, from 1."},
           {"grep", String, "Only lines matching this regex."},
           {"context", Number, "Lines around each match."},
           {"screen", Boolean, "What an interactive task's terminal shows."}},
          logs};
}

}  // namespace bg::mcp
