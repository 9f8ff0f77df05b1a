#include "runtime/pattern/pattern.hpp"

#include <array>
#include <clocale>
#include <map>
#include <optional>

#include "runtime/pattern/syntax.hpp"
#include "store/base/strings.hpp"

namespace bg {
namespace {

/// Texts of which every match has at least one. Empty if none are known.
using Literals = std::vector<std::string>;

/// Those that fewer lines are likely to have.
Literals rarer(Literals some, Literals others) {
  const auto rarity = [](const Literals& literals) {
    constexpr size_t kLongEnough = 8;
    size_t shortest = literals.empty() ? 0 : kLongEnough;
    for (const std::string& text : literals)
      shortest = std::min(shortest, trimmed(text).size() + 1);
    return std::pair(shortest, -std::ssize(literals));
  };
  return rarity(others) > rarity(some) ? std::move(others) : std::move(some);
}

/// Reads an expression by recursive descent. Jumps are relative, so pieces are simply appended.
class PatternParser {
 public:
  PatternParser(std::string_view expression, Pattern& pattern)
      : expression_(expression),
        posix_(toPosix(expression)),
        rest_(posix_.text),
        pattern_(pattern) {}

  void parse() {
    Piece whole = alternatives(0);
    pattern_.steps = std::move(whole.steps);
    pattern_.prefilter =
        Prefilter(whole.required, std::ranges::count(posix_.ignoresCase, true) > 0);
  }

 private:
  using Action = Pattern::Action;
  using Steps = std::vector<Pattern::Step>;

  struct Piece {
    Steps steps;
    Literals required;
    bool isCharacter = false;  ///< It matches its one literal and nothing else.
  };

  static constexpr int kDeepest = 250;
  static constexpr size_t kMostSteps = 100'000;

  static int32_t lengthOf(const Steps& steps) { return static_cast<int32_t>(steps.size()); }

  [[noreturn]] void refuse(std::string_view cause) const {
    throw badExpression(expression_, cause);
  }

  bool take(char wanted) {
    if (!rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  [[nodiscard]] bool nextIsOneOf(std::string_view characters) const {
    return !rest_.empty() && characters.find(rest_.front()) != std::string_view::npos;
  }

  void append(Steps& steps, const Steps& more) const {
    if (steps.size() + more.size() > kMostSteps) {
      refuse(formatted("with its repeats written out, it has over {} parts", kMostSteps));
    }
    steps.insert(steps.end(), more.begin(), more.end());
  }

  Piece alternatives(int depth) {
    if (depth > kDeepest) refuse(formatted("its parentheses nest over {} deep", kDeepest));
    Steps steps;
    std::vector<int32_t> exits;
    Literals required;
    bool allRequire = true;
    while (true) {
      const Piece branch = sequence(depth);
      allRequire = allRequire && !branch.required.empty();
      required.insert(required.end(), branch.required.begin(), branch.required.end());
      if (!take('|')) {
        append(steps, branch.steps);
        break;
      }
      append(steps, {{Action::Fork, lengthOf(branch.steps) + 2}});
      append(steps, branch.steps);
      exits.push_back(lengthOf(steps));
      append(steps, {{Action::Jump}});
    }
    for (const int32_t exit : exits) {
      steps[static_cast<size_t>(exit)].operand = lengthOf(steps) - exit;
    }
    if (!allRequire || required.size() > Prefilter::kMostLiterals) required.clear();
    return {std::move(steps), std::move(required)};
  }

  Piece sequence(int depth) {
    Steps steps;
    Literals required;
    std::string run;
    const auto endRun = [&] {
      if (!run.empty()) required = rarer(std::move(required), {std::exchange(run, {})});
    };
    while (!rest_.empty() && !nextIsOneOf(depth > 0 ? "|)" : "|")) {
      if (const std::optional<char> place = anchor()) {
        append(steps, {{Action::Assert, *place}});
        continue;
      }
      Piece piece = atom(depth);
      while (nextIsOneOf("*+?{")) piece = repeated(piece);
      append(steps, piece.steps);
      if (piece.isCharacter) {
        run += piece.required.front();
      } else {
        endRun();
        required = rarer(std::move(required), std::move(piece.required));
      }
    }
    endRun();
    return {std::move(steps), std::move(required)};
  }

  std::optional<char> anchor() {
    constexpr std::array<std::pair<std::string_view, char>, 8> kAnchors{{{"^", '^'},
                                                                         {"$", '$'},
                                                                         {"\\`", '^'},
                                                                         {"\\'", '$'},
                                                                         {"\\<", '<'},
                                                                         {"\\>", '>'},
                                                                         {"\\b", 'b'},
                                                                         {"\\B", 'B'}}};
    for (const auto& [spelling, place] : kAnchors) {
      if (!rest_.starts_with(spelling)) continue;
      rest_.remove_prefix(spelling.size());
      return place;
    }
    return std::nullopt;
  }

  Piece atom(int depth) {
    if (nextIsOneOf("*+?{")) refuse(formatted("{} has nothing to repeat", rest_.substr(0, 1)));
    if (take('(')) {
      Piece group = alternatives(depth + 1);
      if (!take(')')) refuse("a ( is not closed");
      return group;
    }
    if (take('.')) return set(".");
    if (rest_.starts_with('[')) return set(bracket());
    const bool escaped = take('\\');
    if (rest_.empty()) refuse("it ends with a backslash");
    const bool isClass = escaped && nextIsOneOf("wWsS");
    const bool isReference = escaped && nextIsOneOf("123456789");
    const Character character = firstCharacter(rest_);
    rest_.remove_prefix(character.bytes.size());
    if (isClass) return set('\\' + std::string(character.bytes));
    if (!isReference) return literal(character);
    pattern_.hasBackReferences = true;
    return {{{Action::Fork, 3}, {Action::Any}, {Action::Jump, -2}}};
  }

  /// Of the byte that was taken last.
  [[nodiscard]] bool ignoresCase() const {
    return posix_.ignoresCase[posix_.text.size() - rest_.size() - 1];
  }

  Piece literal(const Character& character) {
    const std::string bytes(character.bytes);
    if (ignoresCase() && character.codePoint >= 128) return set(bytes);
    const char small = lowerCase(bytes).front();
    if (ignoresCase() && small >= 'a' && small <= 'z')
      return {{{Action::Letter, small}}, {bytes}, true};
    const Steps steps{{Action::Literal, symbolOf(character)}};
    // As it is shown, a line has U+FFFD where its bytes have something else.
    if (character.codePoint == 0xFFFD) return {steps};
    return {steps, {bytes}, true};
  }

  /// Takes a bracket expression, or all the rest if it is not closed.
  std::string bracket() {
    size_t end = rest_.starts_with("[^") ? 2 : 1;
    for (const size_t first = end; end < rest_.size() && (rest_[end] != ']' || end == first);) {
      end += std::max<size_t>(1, bracketTermLength(rest_.substr(end)));
    }
    const std::string_view text = rest_.substr(0, end + 1);
    rest_.remove_prefix(text.size());
    refuseBareClass(text);
    return std::string(text);
  }

  /// POSIX would read [:digit:] as one of five characters.
  void refuseBareClass(std::string_view text) const {
    const std::string_view opening = text.substr(0, text.starts_with("[^") ? 2 : 1);
    const std::string_view inside = text.substr(opening.size());
    if (inside.size() < 4 || !inside.starts_with(':') || !inside.ends_with(":]")) return;
    const std::string name = lowerCase(inside.substr(1, inside.size() - 3));
    if (name.find_first_not_of("abcdefghijklmnopqrstuvwxyz") != std::string::npos) return;
    refuse(formatted("a class needs two pairs of brackets. Write {}[:{}:]]", opening, name));
  }

  Piece set(const std::string& text) {
    const auto [entry, isNew] =
        sets_.emplace(std::pair(text, ignoresCase()), static_cast<int32_t>(sets_.size()));
    if (isNew) pattern_.sets.emplace_back(text, expression_, ignoresCase());
    return {{{Action::Set, entry->second}}};
  }

  std::optional<int64_t> count() {
    const std::string_view digits = rest_.substr(0, rest_.find_first_not_of("0123456789"));
    rest_.remove_prefix(digits.size());
    if (digits.empty()) return std::nullopt;
    const int64_t number = toInteger(digits).value_or(INT64_MAX);
    if (number > RE_DUP_MAX) refuse(formatted("a count is over {}", RE_DUP_MAX));
    return number;
  }

  /// Takes a repetition's least and most.
  std::pair<int64_t, std::optional<int64_t>> bounds() {
    if (take('*')) return {0, std::nullopt};
    if (take('+')) return {1, std::nullopt};
    if (take('?')) return {0, 1};
    take('{');
    const std::optional<int64_t> least = count();
    const bool isRange = take(',');
    const std::optional<int64_t> most = isRange ? count() : least;
    if (!take('}') || (!least && !isRange) || (most && most < least)) {
      refuse("a { must start a count, such as {2} or {2,5}. For the character, write \\{");
    }
    return {least.value_or(0), most};
  }

  Piece repeated(const Piece& once) {
    const Steps& piece = once.steps;
    const auto [least, most] = bounds();
    Steps steps;
    for (int64_t copy = 0; copy < least; ++copy) append(steps, piece);
    // Without a limit, the last copy loops.
    const int64_t optional = most ? *most - least : (least == 0 ? 1 : 0);
    for (int64_t left = optional; left > 0; --left) {
      const int64_t pastAll = std::min<int64_t>(left * (lengthOf(piece) + 1), kMostSteps);
      append(steps, {{Action::Fork, static_cast<int32_t>(pastAll) + (most ? 0 : 1)}});
      append(steps, piece);
    }
    if (!most) append(steps, {{Action::Fork, -lengthOf(piece)}});
    return {std::move(steps), least > 0 ? once.required : Literals{}};
  }

  std::string_view expression_;
  PosixExpression posix_;
  std::string_view rest_;
  Pattern& pattern_;
  std::map<std::pair<std::string, bool>, int32_t> sets_;
};

}  // namespace

Pattern::Pattern(const std::string& expression) {
  std::setlocale(LC_CTYPE, "C.UTF-8");
  PatternParser(expression, *this).parse();
}

int32_t symbolOf(const Character& character) {
  return character.codePoint < 0 ? -static_cast<unsigned char>(character.bytes.front())
                                 : character.codePoint;
}

}  // namespace bg
