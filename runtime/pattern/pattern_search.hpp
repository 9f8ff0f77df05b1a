#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>

#include "runtime/pattern/pattern.hpp"
#include "store/base/clock.hpp"

namespace bg {

/// A search went on past its deadline.
class SearchTimedOut : public Error {
 public:
  SearchTimedOut() : Error("Timed out before all the output had been searched") {}
};

/// Searches one text after another for a pattern, and looks at each character once. It remembers
/// the moves that it has worked out, in bounded memory, so that most characters cost one look-up.
class PatternSearch {
 public:
  PatternSearch(std::shared_ptr<const Pattern> pattern, Instant deadline);

  /// Starts a new text.
  void restart();

  /// Takes the next characters of the text, which must be whole. Throws SearchTimedOut.
  void feed(std::string_view characters);

  /// Whether the text so far has a match. `$` matches only if it has `ended`.
  bool found(bool ended);

 private:
  /// What is on one side of a place in the text.
  enum class Side : uint8_t { Edge, Word, Other };

  /// The side that is behind, and the steps that wait for the next character.
  using Position = std::pair<Side, std::vector<int32_t>>;

  struct State {
    const Position* position = nullptr;
    std::array<State*, 128> afterAscii{};
    std::unordered_map<int32_t, State*> afterOthers;
    std::array<std::optional<bool>, 2> found;
  };

  static bool holds(int32_t place, Side behind, Side ahead);
  State* stateAt(Position position);
  [[nodiscard]] std::optional<std::vector<int32_t>> takers(const Position& position,
                                                           Side ahead) const;
  State* workOutMove(const Character& character);
  void forgetMoves();

  std::shared_ptr<const Pattern> pattern_;
  Instant deadline_;
  std::map<Position, State> states_;
  size_t bytesRemembered_ = 0;
  std::unique_ptr<State> matched_ = std::make_unique<State>();  ///< Stands for every later state.
  State* start_ = nullptr;
  State* current_ = nullptr;
};

}  // namespace bg
