#pragma once

#include <string>
#include <string_view>

#include "cmd/agents/setup/target.hpp"

namespace bg {

/// The user's copy of share/bg/plugins/HOST, for a host that installs plugins from a folder.
///
/// Such a host copies a plugin again, far from bg's executables, and its PATH may lack them. So
/// their folder is filled in wherever a JSON file of the plugin has one of these in a string:
///
///   @BG_BIN@         as it is, for a program's path: "@BG_BIN@/bg-mcp"
///   @BG_BIN_QUOTED@  as one word, for a shell: "@BG_BIN_QUOTED@/bg-hook --host codex"
///
/// @BG_VERSION@ is the release. A plugin holds no program, so it goes on working after an upgrade.
class PluginCopy {
 public:
  explicit PluginCopy(std::string_view host);

  [[nodiscard]] const std::string& folder() const { return folder_; }

  /// `registered` is whether the host's own settings have the plugin.
  [[nodiscard]] SetupState state(bool registered) const;

  /// Writes it afresh. It counts as outdated until markInstalled().
  void write(Changes& changes) const;

  /// To be called once the host has taken it.
  void markInstalled() const;

  void remove(Changes& changes) const;

 private:
  std::string source_;
  std::string folder_;
  std::string mark_;
};

}  // namespace bg
