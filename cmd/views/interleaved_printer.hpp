#pragma once

#include <map>
#include <string>
#include <vector>

#include "cmd/views/output_printer.hpp"

namespace bg {

/// Prints the output of several tasks in whole lines, each after its task's ID or name. A line that
/// is being redrawn is printed as far as it has come, and gives way to the lines of others.
class InterleavedPrinter : public OutputPrinter {
 public:
  /// A task is called by its name if that is among `operands`, and on a terminal. Names that are
  /// shared tell nothing, so those tasks keep their IDs. On a terminal they are aligned, and each
  /// has its colour.
  InterleavedPrinter(Home home, const std::vector<Task>& tasks,
                     const std::vector<std::string>& operands);

  void write(const std::string& id, std::string_view bytes) override;
  [[nodiscard]] bool wantsAttempts() const override { return marksAttempts_; }
  void attemptBegan(const std::string& id, int64_t number) override;
  void caughtUp(const std::string& id) override;
  void ended(const std::string& id) override;

 private:
  struct Line {
    std::string prefix;
    std::string text;
    size_t printed = 0;  ///< How much of the text.
    bool redrawn = false;
    bool styled = false;  ///< It has sent the terminal an escape sequence.
  };

  static void endStyle(const Line& line);
  void printSoFar(Line& line);
  void finish(Line& line);

  bool terminal_;
  bool marksAttempts_;  ///< Not for a script that may expect nothing but the tasks' own lines.
  std::map<std::string, Line> lines_;
  const Line* open_ = nullptr;  ///< The one that the cursor is in.
};

}  // namespace bg
