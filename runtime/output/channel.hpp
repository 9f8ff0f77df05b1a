#pragma once

#include <cstdint>
#include <optional>

#include "runtime/output/writer.hpp"
#include "runtime/process/descriptors.hpp"
#include "store/base/file.hpp"

namespace bg {

/// The pipe or pseudo-terminal that carries one attempt's stdout and stderr to the supervisor.
class OutputChannel {
 public:
  explicit OutputChannel(bool terminal);

  /// The command's end. Ours must be closed once it has been handed on, or the output never ends.
  [[nodiscard]] int commandEnd() const { return commandEnd_.get(); }
  void closeCommandEnd() { commandEnd_.close(); }

  /// -1 once the output has ended.
  [[nodiscard]] int descriptor() const { return ourEnd_.get(); }
  [[nodiscard]] bool ended() const { return !ourEnd_; }

  /// Identifies a pipe among the descriptors of other processes.
  [[nodiscard]] std::optional<int64_t> pipeInode() const { return pipeInode_; }

  /// Moves what has arrived, but a bounded amount, so that a flood cannot starve the caller. One
  /// call empties a channel whose writers have all gone.
  void relayTo(OutputWriter& writer);

  void close() { ourEnd_.close(); }

 private:
  ssize_t relayPiece(OutputWriter& writer);
  void widen();

  Fd ourEnd_;
  Fd commandEnd_;
  std::optional<int64_t> pipeInode_;
  Pipe staging_;  ///< Only for a task that has filled its pipe.
};

}  // namespace bg
