#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bg {

enum class SetupState {
  Absent,
  Outdated,  ///< From another release or prefix of bg, or left half done.
  Current,
};

/// What has been changed, one sentence each. It is filled step by step, so that it stays true when
/// a later step throws.
using Changes = std::vector<std::string>;

/// Something that bg can be set up for. Its functions ask no questions, keep the user's other
/// settings, grant no permission or approval, and throw Error when they fail.
struct SetupTarget {
  std::string_view name;
  std::string_view title;
  std::string_view program;  ///< What must be on PATH for it to count as found.

  /// Changes nothing and runs no program.
  SetupState (*state)();

  /// Called unless the state is Current.
  void (*install)(Changes& changes);

  /// Called unless the state is Absent.
  void (*remove)(Changes& changes);

  /// What is left for the user to do or approve, one item a line.
  std::string_view userSteps;

  bool needsProgram = true;  ///< For the installation itself.
};

extern const SetupTarget kBootSetup;
extern const SetupTarget kClaudeSetup;
extern const SetupTarget kCodexSetup;
extern const SetupTarget kGeminiSetup;
extern const SetupTarget kOpencodeSetup;
extern const SetupTarget kPiSetup;

const std::vector<const SetupTarget*>& setupTargets();

/// Throws UsageError.
const SetupTarget& parseSetupTarget(std::string_view text);

}  // namespace bg
