#include "runtime/execution/hidden_script.hpp"

#include <utility>

#include "store/base/format.hpp"

namespace bg {

ChildPlan withHiddenScript(ChildPlan plan) {
  // The kernel takes no variable of 128 KiB, name included, so the shell joins pieces.
  constexpr size_t kPieceBytes = size_t{127} * 1024;
  // The shell becomes a simple command, which takes the script out of sight and keeps a death by a
  // signal from reading as an exit code.
  const std::string& given = plan.argv.at(2);
  if (given.size() < kPieceBytes && given.find_first_of(";&|<>()`\n") == std::string::npos)
    return plan;
  const std::string script = std::exchange(plan.argv.at(2), {});
  std::string names;
  std::string pieces;
  for (size_t at = 0; at < script.size(); at += kPieceBytes) {
    const std::string name = formatted("BG_SCRIPT_{}", at / kPieceBytes);
    plan.environment.set(name, std::string_view(script).substr(at, kPieceBytes));
    names += ' ' + name;
    pieces += '$' + name;
  }
  // On the script's first line, so that the shell's messages have the right line numbers.
  plan.argv[2] = formatted("eval \"unset{}; {}\"", names, pieces);
  return plan;
}

}  // namespace bg
