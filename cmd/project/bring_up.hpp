#pragma once

#include <memory>

#include "cmd/project/plan.hpp"

namespace bg {

struct BroughtUp {
  Claims claims;  ///< On the notifications of the tasks that were started.
  std::unique_ptr<Database> database;
  Plan plan;  ///< Each task that was started is in it.

  /// Those of the tasks that were started or kept.
  [[nodiscard]] TaskIds ids() const;
};

/// Makes a plan and carries it out, and returns without waiting for any task. It keeps nothing but
/// the tasks' rows, so if it dies half-way, the next call finds the rest to do. Throws Error.
BroughtUp bringUp(const Home& home, const ProjectFile& file, const UpOrder& order);

}  // namespace bg
