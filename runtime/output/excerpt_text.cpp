#include "runtime/output/excerpt_text.hpp"

#include "runtime/output/plain.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

/// How much output is read in search of plain text, beyond what is asked for.
constexpr int64_t kMostRedrawn = int64_t{4} << 20;

/// The end of the longest run of whole lines whose plain text fits `limit`. A first line that does
/// not fit is cut.
int64_t endOfPlainLines(const OutputFile& output, const Excerpt& within, int64_t limit) {
  const std::string bytes = output.read(within.from, within.to);
  const std::string_view rest(bytes);
  size_t taken = 0;
  for (int64_t room = limit; taken < rest.size();) {
    const size_t end = std::min(rest.find('\n', taken), rest.size() - 1) + 1;
    room -= std::ssize(plainText(rest.substr(taken, end - taken)));
    if (room < 0) break;
    taken = end;
  }
  if (taken == 0) {
    taken = std::min(rest.size(), static_cast<size_t>(limit));
    while (taken > 1 && std::ssize(plainText(rest.substr(0, taken))) > limit) taken /= 2;
  }
  return within.from + static_cast<int64_t>(taken);
}

ExcerptText readSelected(const OutputFile& output, Excerpt excerpt, bool plain, bool moreMayCome) {
  keepCharactersWhole(output, excerpt, moreMayCome);
  std::string bytes = output.read(excerpt.from, excerpt.to);
  return {excerpt, plain ? plainText(bytes) : std::move(bytes)};
}

}  // namespace

void keepEnd(std::string& text, size_t limit) {
  if (text.size() <= limit) return;
  size_t start = text.size() - limit;
  const size_t newline = text.find('\n', start - 1);
  if (newline < text.size() - 1) start = newline + 1;
  while (start < text.size() &&
         firstCharacter(std::string_view(text).substr(start)).codePoint < 0) {
    ++start;
  }
  text.erase(0, start);
}

ExcerptText readExcerpt(const OutputFile& output, const ExcerptRequest& request, bool moreMayCome) {
  Excerpt excerpt = selectExcerpt(output, request);
  if (!request.plain) return readSelected(output, excerpt, false, moreMayCome);

  const int64_t limit = request.maxBytes.value();
  ExcerptRequest wider = request;
  if (!excerpt.fromEnd) {
    wider.maxBytes = std::max(limit, kMostRedrawn);
    excerpt = selectExcerpt(output, wider);
    const int64_t end = endOfPlainLines(output, excerpt, limit);
    excerpt.cut |= end < std::exchange(excerpt.to, end);
    return readSelected(output, excerpt, true, moreMayCome);
  }
  for (;; excerpt = selectExcerpt(output, wider)) {
    ExcerptText read = readSelected(output, excerpt, true, moreMayCome);
    if (std::ssize(read.text) > limit) {
      keepEnd(read.text, static_cast<size_t>(limit));
      read.excerpt.cut = true;
      return read;
    }
    const int64_t width = wider.maxBytes.value();
    if (excerpt.to - excerpt.from < width || width > std::max(limit, kMostRedrawn)) return read;
    wider.maxBytes = width * 4 + 1;
  }
}

}  // namespace bg
