#include "runtime/launch/item_sources.hpp"

#include <unistd.h>

#include <algorithm>

#include "store/base/error.hpp"
#include "store/base/file.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

Item checkedItem(int64_t number, std::string value) {
  if (number > kMostItems) throw UsageError("A batch can have at most 10,000,000 items");
  if (value.size() > kLongestItem) {
    throw UsageError(formatted("Item {} is too long. The limit is {} bytes, just under 128 KiB",
                               number, kLongestItem));
  }
  if (value.find('\0') != std::string::npos) {
    throw UsageError(formatted("Item {} holds a NUL byte, which no process can be given", number));
  }
  return {.number = number, .value = std::move(value)};
}

class ItemFile {
 public:
  ItemFile(const std::string& path, bool nulEnded)
      : name_(path == "-" ? "standard input" : visible(path)),
        file_(path == "-" ? Fd() : openFile(path, O_RDONLY)),
        separator_(nulEnded ? '\0' : '\n') {}

  std::vector<Item> nextPage() {
    constexpr size_t kPiece = size_t{64} * 1024;
    std::vector<Item> page;
    while (page.empty() && !ended_) {
      const std::string piece = readAll(file_ ? file_.get() : STDIN_FILENO, name_, kPiece);
      ended_ = piece.size() < kPiece;
      unread_ += piece;
      if (separator_ == '\n') {
        checkText();
        std::ranges::replace(unread_, '\r',
                             '\n');  // A CRLF becomes an empty line, which is skipped.
      }
      std::string_view rest = unread_;
      for (size_t end = 0; (end = rest.find(separator_)) != std::string_view::npos;
           rest.remove_prefix(end + 1)) {
        add(page, rest.substr(0, end));
      }
      // An endless line is refused now, and not when memory runs out.
      if ((ended_ && !rest.empty()) || rest.size() > kLongestItem + 1) add(page, rest);
      unread_.erase(0, unread_.size() - rest.size());
    }
    return page;
  }

 private:
  void checkText() {
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    const bool atStart = std::exchange(atStart_, false);
    if (atStart && unread_.starts_with(kByteOrderMark)) unread_.erase(0, kByteOrderMark.size());
    if (unread_.find('\0') == std::string::npos) return;
    if (atStart && (unread_.starts_with("\xFF\xFE") || unread_.starts_with("\xFE\xFF"))) {
      throw UsageError(formatted(
          "The list in {} is UTF-16. Save it as UTF-8, or convert it with iconv -f UTF-16", name_));
    }
    throw UsageError(
        formatted("The list in {} holds NUL bytes. If they end its items, add -0; if it is UTF-16, "
                  "save it as "
                  "UTF-8",
                  name_));
  }

  void add(std::vector<Item>& page, std::string_view value) {
    if (separator_ == '\n' && trimmed(value).empty()) return;
    page.push_back(checkedItem(++count_, std::string(value)));
  }

  std::string name_;
  Fd file_;
  char separator_;
  std::string unread_;
  int64_t count_ = 0;
  bool atStart_ = true;
  bool ended_ = false;
};

}  // namespace

ItemSource itemsOfFile(const std::string& path, bool nulEnded) {
  return
      [file = std::make_shared<ItemFile>(path, nulEnded)](Database&) { return file->nextPage(); };
}

ItemSource itemsOfList(std::vector<std::string> values) {
  auto items = std::make_shared<std::vector<Item>>();
  for (std::string& value : values)
    items->push_back(checkedItem(std::ssize(*items) + 1, std::move(value)));
  return [items](Database&) { return std::exchange(*items, {}); };
}

ItemSource itemsOfBatch(std::string id, ItemFilter filter) {
  return [id = std::move(id), filter = std::move(filter)](Database& database) mutable {
    std::vector<Item> page = readIntactItems(database, id, filter);
    if (!page.empty()) filter.after = page.back().number;
    return page;
  };
}

}  // namespace bg
