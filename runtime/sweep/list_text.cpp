#include "runtime/sweep/list_text.hpp"

#include <unistd.h>

#include <algorithm>
#include <memory>

#include "store/base/error.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/model/item.hpp"

namespace bg {
namespace {

class PlainListText {
 public:
  explicit PlainListText(ListText raw) : raw_(std::move(raw)) {}

  std::string operator()() {
    while (!ended_ && ready_.size() < ListText::kPiece) take(raw_.nextPiece());
    std::string piece = ready_.substr(0, ListText::kPiece);
    ready_.erase(0, piece.size());
    return piece;
  }

 private:
  void take(std::string_view piece) {
    ended_ = piece.size() < ListText::kPiece;
    const bool atStart = std::exchange(atStart_, false);
    if (piece.find('\0') != std::string_view::npos)
      refuseNul(atStart && (piece.starts_with("\xFF\xFE") || piece.starts_with("\xFE\xFF")));
    if (atStart) piece = withoutByteOrderMark(piece);
    for (const char byte : piece) {
      if (std::exchange(afterReturn_, byte == '\r') && byte == '\n') continue;
      ready_ += byte == '\r' ? '\n' : byte;
    }
  }

  [[noreturn]] void refuseNul(bool isUtf16) const {
    if (isUtf16) {
      throw UsageError(formatted(
          "The list in {} is UTF-16. Save it as UTF-8, or convert it with iconv -f UTF-16",
          raw_.name));
    }
    throw UsageError(
        formatted("The list in {} holds NUL bytes. If they end its items, add -0; if it is UTF-16 "
                  "or a workbook, save it as text in UTF-8",
                  raw_.name));
  }

  ListText raw_;
  std::string ready_;
  bool atStart_ = true;
  bool afterReturn_ = false;
  bool ended_ = false;
};

class ListLines {
 public:
  ListLines(ListText text, char separator) : text_(std::move(text)), separator_(separator) {}

  std::optional<Row> operator()() {
    while (true) {
      const std::string_view rest = std::string_view(buffer_).substr(taken_);
      const size_t end = std::min(rest.find(separator_), rest.size());
      // An endless line is refused now, and not when memory runs out.
      if (end == rest.size() && !ended_ && rest.size() <= kLongestItem) {
        readMore();
        continue;
      }
      if (rest.empty()) return std::nullopt;
      taken_ += std::min(end + 1, rest.size());
      const std::string_view line = rest.substr(0, end);
      if (separator_ != '\n' || !trimmed(line).empty()) return Row(1, std::string(line));
    }
  }

 private:
  void readMore() {
    const std::string piece = text_.nextPiece();
    ended_ = piece.size() < ListText::kPiece;
    buffer_.erase(0, std::exchange(taken_, 0));
    buffer_ += piece;
  }

  ListText text_;
  char separator_;
  std::string buffer_;
  size_t taken_ = 0;
  bool ended_ = false;
};

}  // namespace

ListText textOfFile(const std::string& path) {
  if (path != "-") return textOfFile(openFile(path, O_RDONLY), visible(path));
  return {"standard input",
          [] { return readAll(STDIN_FILENO, "standard input", ListText::kPiece); }};
}

ListText textOfFile(Fd file, const std::string& name) {
  const auto shared = std::make_shared<Fd>(std::move(file));
  return {name, [shared, name] { return readAll(shared->get(), name, ListText::kPiece); }};
}

ListText asPlainText(ListText text) {
  std::string name = text.name;
  return {std::move(name), PlainListText(std::move(text))};
}

RowSource linesOf(ListText text, bool nulEnded) {
  if (nulEnded) return ListLines(std::move(text), '\0');
  return ListLines(asPlainText(std::move(text)), '\n');
}

}  // namespace bg
