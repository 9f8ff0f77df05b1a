#include "runtime/pattern/pattern_search.hpp"

#include <cwctype>

namespace bg {

PatternSearch::PatternSearch(std::shared_ptr<const Pattern> pattern, Instant deadline)
    : pattern_(std::move(pattern)), deadline_(deadline) {
  current_ = start_ = stateAt({Side::Edge, {}});
}

void PatternSearch::restart() {
  current_ = start_;
}

void PatternSearch::feed(std::string_view characters) {
  constexpr size_t kMostRemembered = size_t{2} * 1024 * 1024;
  const State* const matched = matched_.get();
  for (size_t at = 0; at < characters.size() && current_ != matched;) {
    // In a local, which the compiler can keep in a register.
    State* state = current_;
    unsigned char byte = 0;
    for (; at < characters.size(); ++at) {
      byte = static_cast<unsigned char>(characters[at]);
      if (byte >= 128 || state->afterAscii[byte] == nullptr) break;
      state = state->afterAscii[byte];
    }
    current_ = state;
    if (at == characters.size() || state == matched) return;
    if (bytesRemembered_ > kMostRemembered) forgetMoves();
    const Character character = firstCharacter(characters.substr(at));
    State*& next =
        byte < 128 ? current_->afterAscii[byte] : current_->afterOthers[symbolOf(character)];
    if (next == nullptr) next = workOutMove(character);
    current_ = next;
    at += character.bytes.size();
  }
}

bool PatternSearch::found(bool ended) {
  if (current_ == matched_.get()) return true;
  std::optional<bool>& known = current_->found.at(ended ? 1 : 0);
  if (!known) known = !takers(*current_->position, ended ? Side::Edge : Side::Other);
  return *known;
}

bool PatternSearch::holds(int32_t place, Side behind, Side ahead) {
  const bool starts = behind != Side::Word && ahead == Side::Word;
  const bool ends = behind == Side::Word && ahead != Side::Word;
  switch (place) {
    case '^':
      return behind == Side::Edge;
    case '$':
      return ahead == Side::Edge;
    case '<':
      return starts;
    case '>':
      return ends;
    default:
      return (starts || ends) == (place == 'b');
  }
}

PatternSearch::State* PatternSearch::stateAt(Position position) {
  const auto [entry, isNew] = states_.try_emplace(std::move(position));
  if (isNew) bytesRemembered_ += sizeof(*entry) + entry->first.second.capacity() * sizeof(int32_t);
  entry->second.position = &entry->first;
  return &entry->second;
}

/// The steps that could take the next character. Nothing if the pattern's end is reached first.
std::optional<std::vector<int32_t>> PatternSearch::takers(const Position& position,
                                                          Side ahead) const {
  using Action = Pattern::Action;
  std::vector<int32_t> found;
  std::vector<bool> seen(pattern_->steps.size());
  std::vector<int32_t> pending = position.second;
  pending.push_back(0);  // A match may start anywhere.
  while (!pending.empty()) {
    const int32_t at = pending.back();
    const auto index = static_cast<size_t>(at);
    pending.pop_back();
    if (index == seen.size()) return std::nullopt;
    if (seen[index]) continue;
    seen[index] = true;
    const auto [action, operand] = pattern_->steps[index];
    if (action == Action::Fork || action == Action::Jump) {
      pending.push_back(at + operand);
      if (action == Action::Fork) pending.push_back(at + 1);
    } else if (action != Action::Assert) {
      found.push_back(at);
    } else if (holds(operand, position.first, ahead)) {
      pending.push_back(at + 1);
    }
  }
  return found;
}

PatternSearch::State* PatternSearch::workOutMove(const Character& character) {
  using Action = Pattern::Action;
  constexpr size_t kBytesOfMove = 48;
  if (now() > deadline_) throw SearchTimedOut();
  bytesRemembered_ += kBytesOfMove;
  const int32_t symbol = symbolOf(character);
  const bool isWord = symbol == '_' || std::iswalnum(static_cast<wint_t>(std::abs(symbol))) != 0;
  Position next{isWord ? Side::Word : Side::Other, {}};
  const std::optional<std::vector<int32_t>> steps = takers(*current_->position, next.first);
  if (!steps) return matched_.get();

  std::vector<std::optional<bool>> inSet(pattern_->sets.size());
  const auto takes = [&](const Pattern::Step& step) {
    if (step.action == Action::Letter) return step.operand == (symbol | ('a' - 'A'));
    if (step.action != Action::Set) return step.action == Action::Any || step.operand == symbol;
    const auto set = static_cast<size_t>(step.operand);
    std::optional<bool>& known = inSet[set];
    if (!known) known = pattern_->sets[set].foundIn(std::string(character.bytes));
    return *known;
  };
  for (const int32_t at : *steps) {
    if (takes(pattern_->steps[static_cast<size_t>(at)])) next.second.push_back(at + 1);
  }
  std::sort(next.second.begin(), next.second.end());
  return stateAt(std::move(next));
}

void PatternSearch::forgetMoves() {
  Position position = *current_->position;
  states_.clear();
  bytesRemembered_ = 0;
  start_ = stateAt({Side::Edge, {}});
  current_ = stateAt(std::move(position));
}

}  // namespace bg
