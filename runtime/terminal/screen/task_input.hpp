#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>

#include "store/base/clock.hpp"
#include "store/base/file.hpp"

namespace bg {

/// What waits to be written to a task's terminal or pipe. It goes in the order in which it came,
/// except that a sender who has begun a line has the turn until it ends that line or leaves.
class TaskInput {
 public:
  /// Tells a sender that its input is written, or with a cause that it will not be.
  using Answer = std::function<void(int sender, std::string_view refusal)>;

  /// Whether the program wants pastes bracketed just now.
  using WantsBrackets = std::function<bool()>;

  enum class Kind {
    Bytes,
    Paste,     ///< It keeps the turn, and its brackets open, until the sender's next other piece.
    Keyboard,  ///< From a person, who may never end the line.
    End        ///< Closes a pipe. On a terminal it is the key that ends one read.
  };

  /// The terminal itself, which answers the task's questions and needs no Answer.
  static constexpr int kNobody = -1;

  /// `given` is kTaskInputDescriptor.
  TaskInput(Fd given, Answer answer, WantsBrackets wantsBrackets);

  /// When it is writable, advance() has something to do. -1 if nothing waits for room.
  [[nodiscard]] int blockedDescriptor() const;

  /// When advance() has something to do even so.
  [[nodiscard]] Instant deadline() const { return deadline_; }

  void add(int sender, Kind kind, std::string bytes = {});

  /// Drops what is left from a sender that has given up, but for the rest of a line under way.
  void withdraw(int sender);

  /// Writes as much as there is room for.
  void advance();

 private:
  struct Piece {
    int sender;
    Kind kind;
    std::string bytes;
    bool begun = false;
    bool turnsBracket = false;  ///< It starts with the mark that opens or closes a paste.
  };

  struct Turn {
    int sender;
    Instant until;
  };

  /// The time from which a piece may be written.
  [[nodiscard]] Instant earliest(const Piece& piece) const;
  [[nodiscard]] bool interrupts(const Piece& piece) const;
  [[nodiscard]] bool endsLine(char byte) const {
    return byte == '\n' || (isTerminal_ && byte == '\r');
  }

  /// Makes the first piece that may be written the current one. False if there is none.
  bool chooseNext();

  /// Once, when its turn has come. They return why it cannot be written, if so.
  std::string_view admitToPipe(const Piece& piece);
  std::string_view admitToTerminal(Piece& piece);

  void passTurn(const Piece& piece, bool collectsLines);
  void bracket(Piece& piece, bool collectsLines);

  bool isTerminal_;
  Fd deposit_;
  Fd input_;
  Answer answer_;
  WantsBrackets wantsBrackets_;
  std::deque<Piece> waiting_;
  std::optional<Piece> current_;  ///< Admitted, and waiting for room.
  std::optional<Turn> turn_;
  bool bracketOpen_ = false;
  Instant lastEnter_;
  Instant deadline_ = kNever;
  size_t lineLength_ = 0;  ///< Of the unfinished line, while the terminal collects lines.
};

}  // namespace bg
