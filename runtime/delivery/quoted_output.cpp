#include "runtime/delivery/quoted_output.hpp"

#include <span>

#include "runtime/delivery/markup.hpp"
#include "runtime/output/excerpt_text.hpp"
#include "runtime/output/plain.hpp"
#include "runtime/reading/error_lines.hpp"
#include "runtime/reading/selected_output.hpp"
#include "store/base/error.hpp"
#include "store/base/format.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/tables/item_steps.hpp"
#include "store/tables/items.hpp"

namespace bg {
namespace {

constexpr size_t kHeadingBytes = 110;

/// What the indents and the heading leave for the text.
size_t roomInQuote(size_t mostLines, size_t mostBytes) {
  return mostBytes - mostLines * kQuoteIndent.size() - kHeadingBytes;
}

template <typename Lines>
std::string quote(std::string_view source, ErrorLines::Kind kind, const Lines& lines) {
  if (std::ranges::all_of(lines, [](std::string_view line) { return trimmed(line).empty(); }))
    return {};
  constexpr std::array kParts{"The", "The end of the", "Errors and the end of the"};
  std::string text;
  for (const auto& line : lines) text.append(line) += '\n';
  return quotedAsData(formatted("{} output of {}", kParts.at(static_cast<size_t>(kind)), source),
                      text);
}

std::string quoteEnd(std::string_view source, std::string_view text, bool cut, size_t mostLines) {
  const std::vector<std::string_view> lines = split(text, '\n');
  return quote(source,
               cut || lines.size() > mostLines ? ErrorLines::Kind::End : ErrorLines::Kind::Whole,
               std::span(lines).last(std::min(lines.size(), mostLines)));
}

constexpr int64_t kMostReadOfItem = int64_t{64} * 1024;

/// The last items' output in input order, each line after its item.
std::string quoteBatch(Database& database, const Task& batch, size_t mostLines, size_t mostBytes) {
  constexpr int64_t kMostLookedAt = 200;
  constexpr size_t kLongestTag = 60;
  const ItemCounts counts = ItemCounts::fromJson(batch.itemsJson.value());
  const int64_t started = counts.total - counts.waiting();
  const int64_t first =
      started > kMostLookedAt
          ? stepThroughItems(database, batch.id, {}, 0, started - kMostLookedAt).value_or(0)
          : 0;
  std::vector<Item> items = readItems(database, batch.id, {.after = first}, kMostLookedAt);
  const size_t room = roomInQuote(mostLines, mostBytes);
  std::string text;
  bool cut = first > 0;
  for (; !items.empty() && text.size() <= room; items.pop_back()) {
    const Item& item = items.back();
    const OutputEnd end = endOfItem(database, batch, item.number, kMostReadOfItem);
    const std::string plain = plainText(end.bytes);
    std::string tagged;
    for (const std::string_view line : split(plain, '\n')) {
      tagged += formatted("[{}] {}\n", visible(abbreviated(item.tag(), kLongestTag)), line);
    }
    text.insert(0, tagged);
    cut |= end.cut;
  }
  cut |= text.size() > room;
  keepEnd(text, room);
  return quoteEnd(formatted("task {}, by item", batch.id), text, cut, mostLines);
}

std::string quoteErrors(Database& database, const Task& task, std::optional<int64_t> item,
                        size_t mostLines, size_t mostBytes) {
  const ErrorLines errors =
      errorLines(database, task, {.item = item},
                 {mostBytes - kHeadingBytes, mostLines, kQuoteIndent.size() - 1});
  std::string source = "task " + task.id;
  if (item) {
    source = formatted("item {} of {}", *item, source);
  } else if (task.attempt > 1) {
    source = "the last attempt of " + source;
  }
  return quote(source, errors.kind, errors.lines);
}

std::string quoteTask(const Home& home, const std::string& id, size_t mostLines, size_t mostBytes) {
  const auto room = static_cast<int64_t>(roomInQuote(mostLines, mostBytes));
  const ExcerptText end =
      readExcerpt(OutputFile::require(home, id), {.maxBytes = room, .plain = true}, false);
  return quoteEnd("task " + id, end.text, end.excerpt.cut || end.excerpt.missing > 0, mostLines);
}

}  // namespace

std::string quotedOutput(Database& database, const Task& task, size_t mostLines, size_t mostBytes) {
  try {
    if (!task.itemsJson) {
      return task.status() == Status::Failed
                 ? quoteErrors(database, task, {}, mostLines, mostBytes)
                 : quoteTask(database.home(), task.id, mostLines, mostBytes);
    }
    const std::vector<Item> failed = firstFailedItems(database, task);
    if (failed.empty()) return quoteBatch(database, task, mostLines, mostBytes);
    std::vector<std::string> quotes;
    for (const Item& item : failed) {
      std::string text = quoteErrors(database, task, item.number, mostLines / failed.size(),
                                     mostBytes / failed.size());
      if (!text.empty()) quotes.push_back(std::move(text));
    }
    return joined(quotes, "\n");
  } catch (const Error&) {
    return {};  // An outcome is worth delivering without its output.
  }
}

std::string quotedOutcome(Database& database, const Task& task) {
  if (task.status() == Status::Failed)
    return quotedOutput(database, task, kErrorLastLines, kErrorBytes);
  return task.status() == Status::Completed ? quotedOutput(database, task, 10, 1024) : "";
}

}  // namespace bg
