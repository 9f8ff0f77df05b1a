#include "runtime/screen/task_input.hpp"

#include <termios.h>
#include <unistd.h>

#include <cerrno>

namespace bg {
namespace {

// The kernel drops the rest of a longer line without a word.
constexpr size_t kLongestTerminalLine = 4095;

// Of answers to a task that asks and never reads.
constexpr size_t kMostWaitingAnswers = 64;

bool startsLineAfresh(char byte, const termios& modes) {
  const auto is = [&](int key) { return static_cast<cc_t>(byte) == modes.c_cc[key]; };
  return byte == '\n' || byte == '\r' || is(VEOF) || is(VINTR) || is(VKILL);
}

}  // namespace

void TaskInput::add(int sender, std::string bytes) {
  if (sender == kNobody && (bytes.empty() || waiting_.size() >= kMostWaitingAnswers)) return;
  waiting_.push_back({sender, std::move(bytes)});
  advance();
}

void TaskInput::addEnd(int sender) {
  waiting_.push_back({.sender = sender, .ends = true});
  advance();
}

void TaskInput::withdraw(int sender) {
  std::erase_if(waiting_, [sender](const Piece& piece) { return piece.sender == sender; });
  advance();
}

std::string_view TaskInput::admit(Piece& piece) {
  piece.admitted = true;
  if (!isTerminal_) {
    if (piece.ends) input_.close();
    return input_ || piece.ends ? "" : "its input was ended by --eof";
  }
  termios modes{};
  tcgetattr(input_.get(), &modes);
  const bool collectsLines = (modes.c_lflag & ICANON) != 0;
  size_t length = collectsLines ? lineLength_ : 0;
  // After an unfinished line, the first one only hands that over.
  if (piece.ends) piece.bytes.assign(length > 0 ? 2 : 1, static_cast<char>(modes.c_cc[VEOF]));
  for (const char byte : piece.bytes) {
    length = !collectsLines || startsLineAfresh(byte, modes) ? 0 : length + 1;
    if (length > kLongestTerminalLine) {
      return "its terminal takes lines of up to 4095 bytes. Without --pty there is no limit";
    }
  }
  lineLength_ = length;
  return "";
}

void TaskInput::advance() {
  while (!waiting_.empty()) {
    Piece& piece = waiting_.front();
    std::string_view refusal = piece.admitted ? "" : admit(piece);
    while (refusal.empty() && !piece.bytes.empty()) {
      const ssize_t count = write(input_.get(), piece.bytes.data(), piece.bytes.size());
      if (count < 0 && errno == EAGAIN) return;
      if (count < 0) refusal = "it has closed its input";
      if (count > 0) piece.bytes.erase(0, static_cast<size_t>(count));
    }
    const int sender = piece.sender;
    waiting_.pop_front();
    if (sender != kNobody) answer_(sender, refusal);
  }
}

}  // namespace bg
