#pragma once

#include <deque>
#include <functional>
#include <string>

#include "store/base/file.hpp"

namespace bg {

/// What waits to be written to a task's terminal or pipe, in the order in which it came.
class TaskInput {
 public:
  /// Tells a sender that its input is written, or with a cause that it will not be.
  using Answer = std::function<void(int sender, std::string_view refusal)>;

  /// The terminal itself, which answers the task's questions and needs no Answer.
  static constexpr int kNobody = -1;

  TaskInput(Fd input, bool isTerminal, Answer answer)
      : input_(std::move(input)), isTerminal_(isTerminal), answer_(std::move(answer)) {}

  [[nodiscard]] int descriptor() const { return input_.get(); }
  [[nodiscard]] bool waiting() const { return !waiting_.empty(); }

  void add(int sender, std::string bytes);

  /// Closes a pipe. On a terminal it is the key that ends one read.
  void addEnd(int sender);

  /// Drops what is left from a sender that has given up.
  void withdraw(int sender);

  /// Writes as much as there is room for.
  void advance();

 private:
  struct Piece {
    int sender;
    std::string bytes;
    bool ends = false;
    bool admitted = false;
  };

  /// Once, when its turn has come. Returns why it cannot be written, if so.
  std::string_view admit(Piece& piece);

  Fd input_;
  bool isTerminal_;
  Answer answer_;
  std::deque<Piece> waiting_;
  size_t lineLength_ = 0;  ///< Of the unfinished line, while the terminal collects lines.
};

}  // namespace bg
