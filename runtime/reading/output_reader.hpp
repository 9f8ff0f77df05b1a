#pragma once

#include <array>
#include <map>
#include <optional>

#include "runtime/output/marks.hpp"
#include "runtime/reading/output_sink.hpp"
#include "runtime/reading/selection.hpp"

namespace bg {

/// The one reader of a task's output, whatever is selected of it. Each call gives the sink what is
/// new, and tells it exactly how many of the selected bytes are gone, so offsets never shift. A
/// batch's items come each whole and in input order, though its file has them as they came.
class OutputReader {
 public:
  enum class Reach {
    Settled,  ///< Only bytes that will keep their place: up to the first item that may print more
              ///< or run again.
    All
  };

  /// It starts at `offset`, in the sense of OutputSelection::rearranges().
  OutputReader(Database& database, const Task& task, OutputSelection selection, int64_t offset = 0);

  /// False if `deadline` passed first. Throws Error if the task has been cleaned away.
  bool read(OutputSink& sink, Reach reach, Instant deadline = kNever);

  [[nodiscard]] const std::string& id() const { return id_; }
  /// Whether the one item or attempt that is selected has been read to its end.
  [[nodiscard]] bool exhausted() const { return exhausted_; }
  /// No later call reads the task's file before this offset.
  [[nodiscard]] int64_t stillNeeded() const { return stillNeeded_; }
  /// How far a rearranged selection is from the offset that it starts at.
  [[nodiscard]] int64_t leftToPass() const { return toPass_; }

 private:
  /// The files of one task, as they stood at some time in the present call.
  struct Source {
    std::string id;
    std::optional<MarkReader> labels;
    OutputFile output;
    OutputRange range;
  };

  [[nodiscard]] Source open(const std::string& id) const;
  void readTask();
  void readItems(Reach reach);
  void readListErrors(const std::string& id);
  void readItem(const Source& source, const Item& item);
  bool mayRunAgain();
  void readRange(const Source& source, const Item& item, int64_t to);
  void readPiece(const Source& source, const Item& item, Stream stream, OutputRange piece);
  void write(const Item& item, Stream stream, std::string_view bytes);
  void reportGap();

  Database& database_;
  std::string id_;
  OutputSelection selection_;
  bool byItem_;
  int64_t position_;  ///< In the file: how far the task, or the item after `done_`, has been read.
  int64_t toPass_;
  int64_t stillNeeded_ = 0;
  int64_t attempt_ = 0;  ///< The last of the task's that the sink has heard of.
  int64_t done_;         ///< The last item that has been read whole.
  int64_t itemsRead_ = 0;
  int64_t listErrorsRead_ = 0;
  std::optional<int64_t> itemStart_;  ///< When the next one started, if some of it has been read.
  std::optional<bool> mayRunAgain_;
  std::array<bool, 2> inLine_{};
  bool exhausted_ = false;

  // Of the present call.
  OutputSink* sink_ = nullptr;
  Instant deadline_;
  bool cutOff_ = false;
  int64_t gap_ = 0;  ///< Bytes that are gone, and that the sink has not heard of yet.
};

}  // namespace bg
