#pragma once

#include <optional>
#include <string>

#include <functional>
#include "runtime/output/labels.hpp"
#include "runtime/output/marks.hpp"
#include "store/base/file.hpp"
#include "store/model/home.hpp"
#include "store/model/recipe.hpp"
#include "store/model/task.hpp"

namespace bg {

/// Appends to a task's output file and keeps it within its cap. What cannot be saved is counted,
/// never an error: the task goes on.
class OutputWriter {
 public:
  enum class File {
    New,      ///< EEXIST if the id is taken.
    Existing  ///< Goes on where an earlier writer stopped, or makes it anew after a power cut.
  };

  /// Throws SystemError.
  OutputWriter(const Home& home, std::string id, const Recipe& recipe, File file = File::New,
               int64_t unsavedBefore = 0);

  /// Takes the cap, and what to record beside the bytes, from `recipe`. Only before the first byte.
  void configure(const Recipe& recipe);

  /// Says whose the next bytes are, if the recipe keeps that apart.
  void label(Label label) { label_ = label; }

  /// Says which attempt prints the next bytes. Only a second one costs anything.
  void beginAttempt(int number);

  /// From now on `watcher`, unless it is empty, is shown every byte, saved or not.
  void showTo(std::function<void(Label, std::string_view)> watcher) {
    watcher_ = std::move(watcher);
  }

  /// Wakes those who follow the output, though it has not grown.
  void touch() const;

  void append(std::string_view bytes);

  /// Appends `count` bytes that wait in a pipe, without copying them through this process. Returns
  /// how many it had to leave there, which the caller reads and gives to append().
  size_t appendFromPipe(int pipe, size_t count);

  /// Rotation drops no byte that a reader holds, so the file may pass its cap. This rotates it if
  /// it
  /// has, and is false while a reader is in the way: the caller should then take no more output.
  bool shedExcess();

  /// Whether output has passed a cap that does not rotate.
  [[nodiscard]] bool capPassed() const { return capPassed_; }
  [[nodiscard]] const OutputCounts& counts() const { return counts_; }

 private:
  /// The scratch file that is to replace the output, with the bytes of it that have been copied.
  struct Successor {
    Fd file;
    int64_t from = 0;
    int64_t to = 0;
  };

  [[nodiscard]] int64_t size() const { return counts_.written - counts_.rotated(); }
  [[nodiscard]] int64_t room() const { return cap_ - size(); }
  [[nodiscard]] bool readerIsInTheWay(int64_t coming) const;
  bool save(std::string_view& bytes, int64_t most);
  /// The last of the disk is for the database, or no end could be recorded.
  bool leavesHeadroom();
  bool addMarks();
  void noticeMeddling();
  void prepareRotation();
  void rotate();
  bool copyToSuccessor(int64_t from, int64_t to);
  void dropSuccessor();
  bool replaceWithNewest(int64_t keep);
  void noteFailure();

  const Home& home_;
  std::string id_;
  int64_t cap_ = 0;
  bool rotates_ = false;
  bool ofBatch_ = false;
  Fd file_;
  Successor successor_;
  bool preparesRotation_ = true;  ///< Until that fails, and again after the rotation.
  Instant nextLookAtPath_;
  int64_t lastLookAtDisk_ = 0;  ///< The bytes written by then.
  std::optional<MarkWriter> labels_;
  std::optional<MarkWriter> times_;
  std::optional<MarkWriter> attempts_;
  Label label_;
  std::function<void(Label, std::string_view)> watcher_;
  OutputCounts counts_;
  bool capPassed_ = false;
  bool failureLogged_ = false;
};

}  // namespace bg
