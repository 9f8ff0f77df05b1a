#include "runtime/terminal/screen/task_input.hpp"

#include <termios.h>
#include <unistd.h>

#include <cerrno>

#include "runtime/terminal/deposit.hpp"

namespace bg {
namespace {

// The kernel drops the rest of a longer line without a word.
constexpr size_t kLongestTerminalLine = 4095;

// Of answers to a task that asks and never reads.
constexpr size_t kMostWaitingAnswers = 64;

// Where the program takes each key as it comes, only a pause tells that a person has finished.
constexpr Millis kTypingPause = 2s;

// After Enter a shell stops asking for brackets, since the next line may be for its command.
constexpr Millis kTimeToChangeModes = 100ms;

constexpr std::string_view kPasteStart = "\033[200~";
constexpr std::string_view kPasteEnd = "\033[201~";

termios modesOf(const Fd& terminal) {
  termios modes{};
  tcgetattr(terminal.get(), &modes);
  return modes;
}

bool startsLineAfresh(char byte, const termios& modes) {
  const auto is = [&](int key) { return static_cast<cc_t>(byte) == modes.c_cc[key]; };
  return byte == '\n' || byte == '\r' || is(VEOF) || is(VINTR) || is(VKILL);
}

/// Other control characters are keys, and one of them could close a paste from within.
bool isPlainText(std::string_view bytes) {
  return std::ranges::all_of(bytes, [](unsigned char byte) {
    return (byte >= ' ' && byte != 0x7F) || byte == '\t' || byte == '\n' || byte == '\r';
  });
}

}  // namespace

TaskInput::TaskInput(Fd given, Answer answer, WantsBrackets wantsBrackets)
    : isTerminal_(isatty(given.get()) != 0),
      answer_(std::move(answer)),
      wantsBrackets_(std::move(wantsBrackets)) {
  if (isSocket(given.get())) {
    deposit_ = std::move(given);
    input_ = copyOfDeposit(deposit_.get());
  } else {
    input_ = std::move(given);
  }
}

int TaskInput::blockedDescriptor() const {
  return current_ ? input_.get() : -1;
}

void TaskInput::add(int sender, Kind kind, std::string bytes) {
  if (sender == kNobody && (bytes.empty() || waiting_.size() >= kMostWaitingAnswers)) return;
  waiting_.push_back({sender, kind, std::move(bytes)});
  advance();
}

void TaskInput::withdraw(int sender) {
  std::erase_if(waiting_, [sender](const Piece& piece) { return piece.sender == sender; });
  if (current_ && current_->sender == sender) {
    if (current_->begun) {
      // Or the next sender's line would join the half that is written.
      current_->sender = kNobody;
      const size_t end = current_->bytes.find_first_of("\r\n");
      if (end != std::string::npos) {
        current_->bytes.resize(end + 1);
      } else if (current_->kind != Kind::Keyboard && lineLength_ > 0) {
        // Its end will never come. A terminal that collects lines can take it back.
        current_->bytes.assign(1, static_cast<char>(modesOf(input_).c_cc[VKILL]));
        lineLength_ = 0;
      }
    } else {
      bracketOpen_ = bracketOpen_ != current_->turnsBracket;
      current_.reset();
    }
  }
  if (turn_ && turn_->sender == sender) turn_.reset();
  if (!turn_ && std::exchange(bracketOpen_, false)) {
    waiting_.push_front({kNobody, Kind::Bytes, std::string(kPasteEnd)});
  }
  advance();
}

bool TaskInput::interrupts(const Piece& piece) const {
  if (!isTerminal_ || piece.bytes.size() != 1) return false;
  const termios modes = modesOf(input_);
  return (modes.c_lflag & ISIG) != 0 && static_cast<cc_t>(piece.bytes[0]) == modes.c_cc[VINTR];
}

Instant TaskInput::earliest(const Piece& piece) const {
  if (piece.sender == kNobody) return bracketOpen_ ? kNever : Instant();
  if (turn_ && turn_->sender == piece.sender) return {};
  if (interrupts(piece)) return {};
  const Instant free = turn_ ? turn_->until : Instant();
  const bool bracketed = piece.kind == Kind::Paste && wantsBrackets_();
  return bracketed ? std::max(free, lastEnter_ + kTimeToChangeModes) : free;
}

bool TaskInput::chooseNext() {
  Instant soonest = kNever;
  for (auto piece = waiting_.begin(); piece != waiting_.end(); ++piece) {
    soonest = std::min(soonest, earliest(*piece));
    if (soonest > now()) continue;
    current_ = std::move(*piece);
    waiting_.erase(piece);
    return true;
  }
  deadline_ = soonest;
  return false;
}

void TaskInput::passTurn(const Piece& piece, bool collectsLines) {
  if (piece.sender == kNobody || piece.bytes.empty()) return;
  turn_.reset();
  const char last = piece.bytes.back();
  if (piece.kind == Kind::Keyboard && collectsLines) {
    if (lineLength_ > 0) turn_ = {piece.sender, kNever};
  } else if (piece.kind == Kind::Keyboard) {
    if (!endsLine(last)) turn_ = {piece.sender, now() + kTypingPause};
  } else if (piece.kind == Kind::Paste || (piece.kind == Kind::Bytes && !endsLine(last))) {
    turn_ = {piece.sender, kNever};
  }
}

void TaskInput::bracket(Piece& piece, bool collectsLines) {
  const bool wanted =
      piece.kind == Kind::Paste && !collectsLines && isPlainText(piece.bytes) && wantsBrackets_();
  piece.turnsBracket = std::exchange(bracketOpen_, wanted) != wanted;
  if (piece.turnsBracket) piece.bytes.insert(0, wanted ? kPasteStart : kPasteEnd);
}

std::string_view TaskInput::admitToPipe(const Piece& piece) {
  if (piece.kind == Kind::End) {
    if (deposit_) discardDeposit(deposit_.get());
    input_.close();
    return "";
  }
  if (!input_) return "its input has been ended";
  passTurn(piece, false);
  return "";
}

std::string_view TaskInput::admitToTerminal(Piece& piece) {
  const termios modes = modesOf(input_);
  const bool collectsLines = (modes.c_lflag & ICANON) != 0;
  size_t length = collectsLines ? lineLength_ : 0;
  // After an unfinished line, the first one only hands that over.
  if (piece.kind == Kind::End) {
    piece.bytes.assign(length > 0 ? 2 : 1, static_cast<char>(modes.c_cc[VEOF]));
  }
  for (const char byte : piece.bytes) {
    if (!collectsLines || startsLineAfresh(byte, modes)) {
      length = 0;
    } else if (static_cast<cc_t>(byte) == modes.c_cc[VERASE]) {
      length -= length > 0 ? 1 : 0;
    } else if (++length > kLongestTerminalLine) {
      return "its terminal takes lines of up to 4095 bytes. A task without a terminal has no limit";
    }
  }
  lineLength_ = length;
  if (!piece.bytes.empty() && endsLine(piece.bytes.back())) lastEnter_ = now();
  passTurn(piece, collectsLines);
  bracket(piece, collectsLines);
  return "";
}

void TaskInput::advance() {
  deadline_ = kNever;
  while (true) {
    const bool admitted = current_.has_value();
    if (!admitted && !chooseNext()) return;
    Piece& piece = current_.value();
    std::string_view refusal;
    if (!admitted) {
      // A long line comes in several pieces, and is under way from the first.
      piece.begun = piece.kind == Kind::Bytes && turn_ && turn_->sender == piece.sender;
      refusal = isTerminal_ ? admitToTerminal(piece) : admitToPipe(piece);
    }
    while (refusal.empty() && !piece.bytes.empty()) {
      const ssize_t count = write(input_.get(), piece.bytes.data(), piece.bytes.size());
      if (count < 0 && errno == EAGAIN) return;
      if (count < 0) refusal = "it has closed its input";
      if (count > 0) piece.bytes.erase(0, static_cast<size_t>(count));
      piece.begun = true;
    }
    const int sender = piece.sender;
    current_.reset();
    if (sender != kNobody) answer_(sender, refusal);
  }
}

}  // namespace bg
