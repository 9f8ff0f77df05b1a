#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>
#include <utility>

namespace bg {

/// The folder that holds a store, and the name of everything in it.
class Home {
 public:
  static constexpr const char* kDatabaseName = "tasks.db";
  static constexpr const char* kWriterLockName = "writer";

  explicit Home(std::string absoluteRoot) : root_(std::move(absoluteRoot)) {}

  /// $BG_HOME, else $XDG_STATE_HOME/bg, else ~/.local/state/bg. Touches no file.
  static Home locate();

  /// Whether the folder exists. Throws if it is another user's, or if it is or would be on an
  /// unsafe file system.
  [[nodiscard]] bool checkUsable() const;

  /// Makes the folders that are missing, after the same checks. Where a link leads to nothing,
  /// makes its target.
  void create() const;

  /// From now on, in this process and its forks, every Home of this name means the folder that has
  /// the name now, wherever it is moved. Once that is deleted, its paths lead nowhere.
  void follow() const;

  /// Deletes what a task keeps only while it runs.
  void removeRunFiles(std::string_view id) const;

  /// Deletes every file of a task.
  void removeTaskFiles(std::string_view id) const;

  [[nodiscard]] std::string root() const;
  [[nodiscard]] std::string database() const { return root() + '/' + kDatabaseName; }
  [[nodiscard]] std::string log() const { return root() + "/bg.log"; }
  [[nodiscard]] std::string reserve() const { return root() + "/reserve"; }
  [[nodiscard]] std::string locks() const { return root() + "/locks"; }
  [[nodiscard]] std::string writerLock() const { return locks() + '/' + kWriterLockName; }
  [[nodiscard]] std::string claims() const { return locks() + "/claims"; }
  [[nodiscard]] std::string conversations() const { return root() + "/conversations"; }
  [[nodiscard]] std::string revivalLock() const { return locks() + "/revival"; }
  [[nodiscard]] std::string seat(int number) const {
    return locks() + "/seat" + std::to_string(number);
  }
  [[nodiscard]] std::string durables() const { return root() + "/durable"; }
  [[nodiscard]] std::string surroundings(std::string_view id) const;
  [[nodiscard]] std::string lifelines() const { return root() + "/run"; }
  [[nodiscard]] std::string lifeline(std::string_view id) const;
  [[nodiscard]] std::string outputs() const { return root() + "/output"; }
  [[nodiscard]] std::string output(std::string_view id) const { return file(id, ".output"); }
  [[nodiscard]] std::string outputStart(std::string_view id) const { return file(id, ".start"); }
  [[nodiscard]] std::string labels(std::string_view id) const { return file(id, ".labels"); }
  [[nodiscard]] std::string times(std::string_view id) const { return file(id, ".times"); }
  [[nodiscard]] std::string attempts(std::string_view id) const { return file(id, ".attempts"); }
  [[nodiscard]] std::string socket(std::string_view id) const { return file(id, ".socket"); }
  [[nodiscard]] std::string screen(std::string_view id) const { return file(id, ".screen"); }
  [[nodiscard]] std::string scratch(std::string_view id) const { return file(id, ".next"); }
  [[nodiscard]] std::string input(std::string_view id) const { return file(id, ".stdin"); }
  [[nodiscard]] std::string result(std::string_view id) const { return file(id, ".result"); }
  /// A folder, in which the number of an item names its result file.
  [[nodiscard]] std::string itemResults(std::string_view id) const { return file(id, ".results"); }
  [[nodiscard]] std::string outcome(std::string_view id) const { return file(id, ".outcome"); }
  [[nodiscard]] std::string envDigest(std::string_view id) const { return file(id, ".digest"); }
  [[nodiscard]] std::string readers(std::string_view id) const { return file(id, ".readers"); }

 private:
  [[nodiscard]] std::string file(std::string_view id, std::string_view suffix) const;

  std::string root_;
};

/// Makes a private folder, and those above it that are missing.
void makeFolder(const std::string& path);

/// Sets the umask to 077, so that all that this process creates is private, and returns the umask
/// that the process started with.
mode_t usePrivateUmask();

/// An environment variable's value; empty if it is unset.
std::string environmentValue(const char* name);

}  // namespace bg
