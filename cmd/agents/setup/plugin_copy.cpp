#include "cmd/agents/setup/plugin_copy.hpp"

#include <unistd.h>

#include <filesystem>
#include <map>

#include "cmd/agents/setup/steps.hpp"
#include "store/base/error.hpp"
#include "store/base/file.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

using PluginFiles = std::map<std::string, std::string>;

std::string filledIn(std::string_view json) {
  const std::string bin = executablesFolder();
  if (validUtf8(bin) != bin) {
    throw Error(formatted("Cannot name {} in a plugin: the path is not UTF-8", visible(bin)));
  }
  const std::map<std::string_view, std::string> values{
      {"@BG_BIN@", bin}, {"@BG_BIN_QUOTED@", shellQuoted({bin})}, {"@BG_VERSION@", BG_VERSION}};
  std::string filled;
  while (!json.empty()) {
    const auto blank = std::ranges::find_if(
        values, [&](const auto& entry) { return json.starts_with(entry.first); });
    if (blank == values.end()) {
      filled += json.front();
      json.remove_prefix(1);
    } else {
      const std::string quoted = jsonText(blank->second);
      filled += quoted.substr(1, quoted.size() - 2);
      json.remove_prefix(blank->first.size());
    }
  }
  return filled;
}

/// What the copy should hold, by path within it.
PluginFiles wantedFiles(const std::string& source) {
  PluginFiles files;
  std::error_code error;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(source, error)) {
    if (!entry.is_regular_file()) continue;
    const std::string path = entry.path();
    const std::string content = readAll(openFile(path, O_RDONLY).get(), path);
    files[path.substr(source.size())] = path.ends_with(".json") ? filledIn(content) : content;
  }
  if (error) throw SystemError("read the plugin", source, error.value());
  return files;
}

}  // namespace

// Not in bg/plugins, which is the source itself when bg's prefix is ~/.local.
PluginCopy::PluginCopy(std::string_view host)
    : source_(shippedPath(formatted("plugins/{}", host))),
      folder_(formatted("{}/bg/hosts/{}", userFolder("XDG_DATA_HOME", ".local/share"), host)),
      mark_(folder_ + "/.installed") {}

SetupState PluginCopy::state(bool registered) const {
  if (!registered) {
    return access(folder_.c_str(), F_OK) == 0 ? SetupState::Outdated : SetupState::Absent;
  }
  const bool current = access(mark_.c_str(), F_OK) == 0 &&
                       std::ranges::all_of(wantedFiles(source_), [&](const auto& file) {
                         return tryReadFile(folder_ + file.first) == file.second;
                       });
  return current ? SetupState::Current : SetupState::Outdated;
}

void PluginCopy::write(Changes& changes) const {
  const PluginFiles files = wantedFiles(source_);
  Changes unreported;
  removePath(folder_, unreported);
  for (const auto& [path, content] : files) replaceFile(folder_ + path, content);
  changes.push_back("Wrote the plugin to " + folder_);
}

void PluginCopy::markInstalled() const {
  replaceFile(mark_, "");
}

void PluginCopy::remove(Changes& changes) const {
  removePath(folder_, changes);
}

}  // namespace bg
