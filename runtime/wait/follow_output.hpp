#pragma once

#include <functional>
#include <list>

#include "runtime/ipc/handoff.hpp"
#include "runtime/output/hold.hpp"
#include "runtime/reading/output_reader.hpp"
#include "runtime/wait/wait.hpp"

namespace bg {

struct Following {
  Instant deadline = kNever;
  /// For a single task: its launch's socket, with which following needs no inotify instance.
  Handoff* supervisor = nullptr;
  /// For a single task: it is moved along with the reader.
  OutputHold* hold = nullptr;
  /// Hears of each step, once its output has been read. False ends the following.
  std::function<bool(const Watcher::Events&)> goesOn;
};

/// Reads the output of a wait's tasks until each has ended or its reader is exhausted, or until the
/// sink is satisfied. False if the deadline came first.
bool followOutput(Wait& wait, std::list<OutputReader> readers, OutputSink& sink,
                  const Following& how = {});

}  // namespace bg
