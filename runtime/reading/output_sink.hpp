#pragma once

#include <functional>
#include <string>

#include "runtime/output/reader.hpp"
#include "store/model/item.hpp"

namespace bg {

/// Where a reader sends what it reads.
class OutputSink {
 public:
  OutputSink() = default;
  OutputSink(const OutputSink&) = delete;
  OutputSink& operator=(const OutputSink&) = delete;
  virtual ~OutputSink() = default;

  virtual void write(const std::string& id, std::string_view bytes) = 0;
  /// Bytes that are known to be stderr's.
  virtual void writeErrors(const std::string& id, std::string_view bytes) { write(id, bytes); }

  /// Whether to tell the streams apart, and to call came() and attemptBegan(). Each costs the
  /// reading of a further file.
  [[nodiscard]] virtual bool wantsStreams() const { return false; }
  [[nodiscard]] virtual bool wantsTimes() const { return false; }
  [[nodiscard]] virtual bool wantsAttempts() const { return false; }
  /// The next bytes came at this time.
  virtual void came(const std::string& /*id*/, int64_t /*unixMillis*/) {}
  /// The next bytes are those of this attempt, which is not the first.
  virtual void attemptBegan(const std::string& /*id*/, int64_t /*number*/) {}

  /// The next bytes are those of this item. It may be said again before the item's first byte.
  virtual void itemBegan(const std::string& /*id*/, const Item& /*item*/) {}

  /// All that the task has printed so far has been written.
  virtual void caughtUp(const std::string& /*id*/) {}
  /// The next `count` bytes were dropped before they could be read.
  virtual void skipped(const std::string& id, int64_t count) = 0;
  /// No more of the task's output will come.
  virtual void ended(const std::string& id) = 0;
  /// Whether to stop reading.
  [[nodiscard]] virtual bool satisfied() const { return false; }
};

/// Hands `range` of a task's output to `write` in pieces, until that returns false. If `sink` wants
/// times, it hears of each piece's first.
void streamTimed(const Home& home, const std::string& id, const OutputFile& output,
                 OutputRange range, OutputSink& sink,
                 const std::function<bool(std::string_view)>& write);

}  // namespace bg
