#include "runtime/process/environment.hpp"

#include <unistd.h>

#include "store/base/error.hpp"
#include "store/base/file.hpp"
#include "store/base/strings.hpp"

namespace bg {

Environment::Environment() {
  // After clearenv() there is no array at all.
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    entries_.emplace_back(*entry);
  }
}

Environment& Environment::put(std::string entry) {
  unset(std::string_view(entry).substr(0, entry.find('=')));
  entries_.push_back(std::move(entry));
  return *this;
}

Environment& Environment::set(std::string_view key, std::string_view value) {
  return put(std::string(key).append("=").append(value));
}

Environment& Environment::setAll(const Variables& variables) {
  if (variables.empty()) return *this;
  std::erase_if(entries_, [&](const std::string& entry) {
    return variables.contains(entry.substr(0, entry.find('=')));
  });
  for (const auto& [key, value] : variables)
    entries_.push_back(std::string(key).append("=").append(value));
  return *this;
}

Environment& Environment::unset(std::string_view key) {
  std::erase_if(entries_, [key](std::string_view entry) {
    return entry.starts_with(key) && entry.substr(key.size()).starts_with('=');
  });
  return *this;
}

std::vector<char*> execArray(const std::vector<std::string>& words) {
  std::vector<char*> array;
  array.reserve(words.size() + 1);
  for (const std::string& word : words) array.push_back(const_cast<char*>(word.c_str()));
  array.push_back(nullptr);
  return array;
}

std::optional<std::string> findOnPath(std::string_view name, std::string_view folders) {
  for (const std::string_view folder : split(folders, ':')) {
    std::string path = std::string(folder).append("/").append(name);
    if (folder.starts_with('/') && access(path.c_str(), X_OK) == 0) return path;
  }
  return std::nullopt;
}

std::string siblingExecutable(std::string_view name) {
  static const std::optional<std::string> self = tryReadLink("/proc/self/exe");
  if (!self) throw Error("Cannot read /proc/self/exe. bg needs /proc to be mounted");
  return (parentOf(*self) + '/').append(name);
}

}  // namespace bg
