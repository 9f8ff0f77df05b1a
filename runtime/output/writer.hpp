#pragma once

#include <optional>
#include <string>

#include "runtime/output/labels.hpp"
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

  /// Takes the cap and the keeping apart of streams from `recipe`. Only before the first byte.
  void configure(const Recipe& recipe);

  /// Says whose the next bytes are, if the recipe keeps that apart.
  void label(Label label) { label_ = label; }

  /// Wakes those who follow the output, though it has not grown.
  void touch() const;

  void append(std::string_view bytes);

  /// Appends `count` bytes that wait in a pipe, without copying them through this process. Returns
  /// how many it had to leave there, which the caller reads and gives to append().
  size_t appendFromPipe(int pipe, size_t count);

  /// Whether output has passed a cap that does not rotate.
  [[nodiscard]] bool capPassed() const { return capPassed_; }
  [[nodiscard]] const OutputCounts& counts() const { return counts_; }

 private:
  [[nodiscard]] int64_t room() const { return cap_ - (counts_.written - counts_.rotated()); }
  bool markLabel();
  void noticeTruncation();
  void rotate();
  bool replaceWithNewest(int64_t keep);
  void noteFailure();

  const Home& home_;
  std::string id_;
  int64_t cap_ = 0;
  bool rotates_ = false;
  Fd file_;
  std::optional<LabelWriter> labels_;
  Label label_;
  OutputCounts counts_;
  bool capPassed_ = false;
  bool failureLogged_ = false;
};

}  // namespace bg
