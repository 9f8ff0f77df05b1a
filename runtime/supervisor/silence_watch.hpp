#pragma once

#include <optional>
#include <string>

#include "store/base/clock.hpp"
#include "store/model/recipe.hpp"

namespace bg {

/// Notices, once for each silence, that the processes below this one have been silent for a
/// recipe's --alert-silence, and finds out what they are doing.
class SilenceWatch {
 public:
  explicit SilenceWatch(std::string id) : id_(std::move(id)) {}

  void configure(const Recipe& recipe);

  /// Whether a command is at work. A silence begins no sooner than that.
  void setAtWork(bool atWork);
  void noteActivity();

  /// When to call look().
  [[nodiscard]] Instant deadline() const;

  /// A sentence or two about a silence that is to be told. `tail` is the end of the output.
  std::optional<std::string> look(std::string_view tail);

 private:
  struct CpuSample {
    int64_t ticks = 0;
    Instant next;
  };

  std::string id_;
  std::optional<Millis> limit_;
  bool takesInput_ = false;
  bool isLocal_ = true;
  bool atWork_ = false;
  bool told_ = false;
  Instant since_;
  std::optional<CpuSample> sample_;
};

}  // namespace bg
