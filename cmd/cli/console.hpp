#pragma once

#include <string>
#include <string_view>

namespace bg {

/// Adds data to standard output, which is buffered.
void print(std::string_view bytes);
void printLine(std::string_view text);

/// Throws ReaderGone if the reader has, and SystemError if the write fails otherwise.
void flushOutput();

/// Flushes the output and exits, without closing the store piece by piece, which takes a thirtieth
/// of a short command's time.
[[noreturn]] void exitAtOnce(int code);

/// Sets the prefix of messages.
void setProgramName(std::string_view name);

/// Writes "<program>: <message>" to standard error, after all that has been printed.
void warn(std::string_view message);

/// Writes text to standard error as it is.
void remark(std::string_view text);

/// The width of the terminal that a descriptor is; 0 if it is none.
size_t terminalWidth(int descriptor);

enum class Colour { None = 0, Bold = 1, Faint = 2, Red = 31, Green = 32, Yellow = 33, Cyan = 36 };

inline constexpr std::string_view kColourOff = "\033[0m";

/// Whether the descriptor is a terminal that wants colour.
bool wantsColour(int descriptor);

/// Coloured if standard output wants that.
std::string painted(std::string_view text, Colour colour);

}  // namespace bg
