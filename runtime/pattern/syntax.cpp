#include "runtime/pattern/syntax.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "runtime/pattern/posix_regex.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

using Spelling = std::pair<std::string_view, std::string_view>;

constexpr auto kOutsideBrackets = std::to_array<Spelling>({{"\\d", "[0-9]"},
                                                           {"\\D", "[^0-9]"},
                                                           {"\\t", "\t"},
                                                           {"\\r", "\r"},
                                                           {"\\A", "^"},
                                                           {"\\z", "$"},
                                                           {"\\Z", "$"}});

constexpr auto kInsideBrackets = std::to_array<Spelling>({{"\\d-", "0-9[.-.]"},
                                                          {"\\w-", "_[:alnum:][.-.]"},
                                                          {"\\s-", "[:space:][.-.]"},
                                                          {"\\d", "0-9"},
                                                          {"\\w", "_[:alnum:]"},
                                                          {"\\s", "[:space:]"},
                                                          {"\\t", "\t"},
                                                          {"\\r", "\r"},
                                                          {"\\n", "\n"},
                                                          {"\\\\", "\\"},
                                                          {"\\-", "[.-.]"},
                                                          {"\\[", "[.[.]"},
                                                          {"\\.", "[...]"}});

/// No bracket expression can hold these, so they become its alternatives.
constexpr auto kComplements =
    std::to_array<Spelling>({{"\\D", "|[^0-9]"}, {"\\W", "|\\W"}, {"\\S", "|\\S"}});

class Translator {
 public:
  explicit Translator(std::string_view expression) : expression_(expression), rest_(expression) {}

  PosixExpression translate() {
    while (!rest_.empty()) {
      if (take("(")) {
        openGroup();
      } else if (take("[")) {
        bracket();
      } else if (rest_.starts_with('\\')) {
        escape();
      } else {
        ordinary();
      }
    }
    return std::move(result_);
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const {
    throw badExpression(expression_, cause);
  }

  bool take(std::string_view wanted) {
    if (!rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(wanted.size());
    return true;
  }

  std::string_view takeBytes(size_t count) {
    const std::string_view bytes = rest_.substr(0, count);
    rest_.remove_prefix(bytes.size());
    return bytes;
  }

  std::optional<std::string_view> takeOneOf(const auto& spellings) {
    for (const auto& [theirs, ours] : spellings) {
      if (take(theirs)) return ours;
    }
    return std::nullopt;
  }

  /// Takes \xHH, and returns the character as a member of a bracket expression.
  std::optional<std::string> takeHexadecimal() {
    unsigned code = 0;
    if (!rest_.starts_with("\\x")) return std::nullopt;
    const std::string_view digits = rest_.substr(2, 2);
    if (std::from_chars(digits.begin(), digits.end(), code, 16).ptr - digits.begin() != 2 ||
        code == 0 || code > 0x7F) {
      refuse("\\x takes two digits, from 01 to 7f. Write other characters as they are");
    }
    takeBytes(4);
    return std::string("[.") + static_cast<char>(code) + ".]";
  }

  void put(std::string_view text) {
    result_.text += text;
    result_.ignoresCase.resize(result_.text.size(), ignoresCase_.back());
  }

  void ordinary() {
    const std::string_view byte = takeBytes(1);
    put(byte);
    if (byte == ")" && ignoresCase_.size() > 1) ignoresCase_.pop_back();
    const bool endsCount = byte == "}" && std::exchange(inCount_, false);
    inCount_ = inCount_ || byte == "{";
    // A lazy repeat matches the same lines as a greedy one.
    if (byte == "*" || byte == "+" || byte == "?" || endsCount) take("?");
  }

  void escape() {
    if (const auto ours = takeOneOf(kOutsideBrackets)) return put(*ours);
    if (const auto member = takeHexadecimal()) return put('[' + *member + ']');
    if (take("\\n")) refuse("it is matched against one line at a time. For the end, write $");
    if (take("\\p{") || take("\\P{")) refuse("it has no \\p. Write a class such as [[:alpha:]]");
    const std::string_view text = takeBytes(2);
    if (text.back() < '1' || text.back() > '9') return put(text);
    // POSIX numbers every group.
    const auto index = static_cast<size_t>(text.back() - '1');
    if (index >= capturing_.size()) refuse(formatted("{} has no group before it", text));
    if (capturing_[index] > 9) refuse(formatted("{} has too many groups before it", text));
    put(formatted("\\{}", capturing_[index]));
  }

  void openGroup() {
    bool ignoresCase = ignoresCase_.back();
    bool captures = true;
    if (take("?=") || take("?!") || take("?<=") || take("?<!")) {
      refuse("it cannot look ahead or behind");
    }
    if (take("?P<") || take("?<")) {
      takeBytes(rest_.find('>'));
      take(">");
    } else if (take("?")) {
      // The flags m and s concern newlines, and a line has none.
      const std::string_view flags = takeBytes(rest_.find_first_not_of("ims-"));
      if (flags.find('i') != std::string_view::npos)
        ignoresCase = flags.find('i') < flags.find('-');
      if (!flags.empty() && take(")")) {
        ignoresCase_.back() = ignoresCase;
        return;
      }
      if (!take(":")) refuse("(? must start (?:...), (?i), (?i:...) or a named group");
      captures = false;
    }
    ++groups_;
    if (captures) capturing_.push_back(groups_);
    ignoresCase_.push_back(ignoresCase);
    put("(");
  }

  /// In POSIX, `\]` is a backslash and the end. It is an escape where that would leave a stray `]`.
  [[nodiscard]] bool atEscapedBracket() const {
    if (!rest_.starts_with("\\]")) return false;
    size_t at = 2;
    while (at < rest_.size() && rest_[at] != '[' && rest_[at] != ']')
      at += rest_[at] == '\\' ? 2 : 1;
    return at < rest_.size() && rest_[at] == ']';
  }

  void bracket() {
    const bool negated = take("^");
    std::string members = take("]") ? "]" : "";
    std::string alternatives;
    while (!take("]")) {
      if (rest_.empty()) refuse("a [ is not closed");
      if (const auto ours = takeOneOf(kInsideBrackets)) {
        members += *ours;
      } else if (const auto complement = takeOneOf(kComplements)) {
        alternatives += *complement;
      } else if (const auto member = takeHexadecimal()) {
        members += *member;
      } else if (atEscapedBracket()) {
        takeBytes(2);
        members += "[.].]";
      } else if (!negated && members.empty() && take("^")) {
        members += "[.^.]";
      } else {
        members += takeBytes(std::max<size_t>(1, bracketTermLength(rest_)));
      }
    }
    if (alternatives.empty()) return put((negated ? "[^" : "[") + members + ']');
    if (negated) refuse("[^...] cannot hold \\D, \\S or \\W");
    ++groups_;
    put('(' + (members.empty() ? alternatives.substr(1) : '[' + members + ']' + alternatives) +
        ')');
  }

  std::string_view expression_;
  std::string_view rest_;
  PosixExpression result_;
  std::vector<bool> ignoresCase_{false};  ///< In the whole, and in each open group.
  int groups_ = 0;
  std::vector<int> capturing_;  ///< POSIX's number of each group that the user counts.
  bool inCount_ = false;
};

}  // namespace

PosixExpression toPosix(std::string_view expression) {
  return Translator(expression).translate();
}

size_t bracketTermLength(std::string_view text) {
  if (!text.starts_with("[:") && !text.starts_with("[.") && !text.starts_with("[=")) return 0;
  return std::min(text.find(std::string{text[1], ']'}, 2), text.size() - 2) + 2;
}

}  // namespace bg
