#include "runtime/output/excerpt.hpp"

#include <utf8proc.h>

#include <algorithm>

namespace bg {
namespace {

struct Span {
  int64_t from;
  int64_t to;
};

/// The character that `position` falls inside, going by its first byte. It may run past the file.
std::optional<Span> characterSplitAt(const OutputFile& output, int64_t position) {
  const std::string before = output.read(std::max(output.begin(), position - 3), position);
  for (size_t back = 1; back <= before.size(); ++back) {
    const int8_t length =
        utf8proc_utf8class[static_cast<unsigned char>(before[before.size() - back])];
    if (length == 0) continue;
    const int64_t start = position - static_cast<int64_t>(back);
    return start + length > position ? std::optional(Span{start, start + length}) : std::nullopt;
  }
  return std::nullopt;
}

/// Past the continuation bytes at `position`, as far as `limit`.
int64_t skipContinuation(const OutputFile& output, int64_t position, int64_t limit) {
  for (const char byte : output.read(position, std::min(position + 3, limit))) {
    if ((static_cast<unsigned char>(byte) & 0xC0U) != 0x80U) break;
    ++position;
  }
  return position;
}

}  // namespace

Excerpt selectExcerpt(const OutputFile& output, const ExcerptRequest& request) {
  const int64_t wanted = std::max(request.offset.value_or(0), output.range().from);
  const int64_t first = std::clamp(wanted, output.begin(), output.end());
  Excerpt excerpt{first, output.end(), !request.head && !request.offset};
  if (request.maxBytes && excerpt.fromEnd) {
    excerpt.from = std::max(first, output.end() - *request.maxBytes);
  }
  if (request.lines && request.head) {
    excerpt.to = output.endOfLines(*request.lines, first);
  } else if (request.lines) {
    excerpt.from = output.startOfLastLines(*request.lines, excerpt.from);
  }
  if (request.maxBytes) {
    excerpt.to = excerpt.from + std::min(excerpt.to - excerpt.from, *request.maxBytes);
  }
  excerpt.cut = excerpt.from > first || excerpt.to < output.end();
  if (excerpt.from == output.begin()) {
    excerpt.missing = std::max<int64_t>(0, std::min(output.begin(), output.range().to) - wanted);
  }
  return excerpt;
}

int64_t unsavedIn(const Excerpt& excerpt, const Task& task) {
  const bool capped = task.outcome && task.outcome->reason == Reason::OutputCap;
  return capped && excerpt.cut && !excerpt.fromEnd ? 0 : task.output.unsaved;
}

void keepCharactersWhole(const OutputFile& output, Excerpt& excerpt, bool moreMayCome) {
  if (excerpt.missing > 0 || characterSplitAt(output, excerpt.from)) {
    excerpt.from = skipContinuation(output, excerpt.from, excerpt.to);
  }
  const std::optional<Span> split = characterSplitAt(output, excerpt.to);
  if (!split || split->from < excerpt.from || (excerpt.to == output.end() && !moreMayCome)) return;
  const bool wouldStall =
      split->from == excerpt.from && (split->to <= output.end() || !moreMayCome);
  excerpt.to = wouldStall ? skipContinuation(output, excerpt.to, std::min(split->to, output.end()))
                          : split->from;
}

}  // namespace bg
