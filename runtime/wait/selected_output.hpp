#pragma once

#include <optional>

#include "runtime/output/labels.hpp"
#include "runtime/output/marks.hpp"
#include "runtime/output/reader.hpp"
#include "runtime/wait/follow_output.hpp"
#include "store/model/item.hpp"

namespace bg {

/// Which part of a task's output to read, and how.
struct OutputSelection {
  std::optional<int64_t> item;
  std::optional<Stream> stream;
  bool tagged = false;  ///< Each line starts with its item and a tab.
  std::optional<int64_t> attempt;
  std::optional<int64_t> since;  ///< Only the lines that began at this time or later.
  bool timed = false;            ///< The reader wants to know when each line came.

  /// What `attempt` and `since` leave of a task's output. It is open until the next attempt begins.
  [[nodiscard]] OutputRange rangeIn(const OutputFile& output, const Home& home,
                                    const std::string& id) const;

  /// Whether a read of `task` is anything but a read of its file.
  [[nodiscard]] bool rearranges(const Task& task) const { return task.itemsJson || stream; }
};

/// Throws Error if the task has no such item or attempt, or has not recorded what is asked for.
void checkSelection(Database& database, const Task& task, const OutputSelection& selection);

/// Reads the selected output as it grows: a batch's items each whole and in input order, though its
/// file has them as they came.
class SelectedOutput {
 public:
  SelectedOutput(Database& database, const Task& task, OutputSelection selection);

  /// Gives `sink` what is new, as far as the first item that may still print. With `final`, it goes
  /// on to the end of all that there is.
  void read(OutputSink& sink, bool final);

  /// Whether the one item or attempt that is selected has been read to its end.
  [[nodiscard]] bool exhausted() const {
    return (selection_.item && done_ >= *selection_.item) || position_ >= range_.to;
  }

 private:
  void readItem(const Item& item, const OutputFile& output, OutputSink& sink);
  void write(const Item& item, Stream stream, std::string_view bytes, OutputSink& sink);

  Database& database_;
  std::string id_;
  bool batch_;
  OutputSelection selection_;
  MarkReader labels_;
  OutputRange range_;
  int64_t done_ = 0;      ///< The last item that has been read whole.
  int64_t position_ = 0;  ///< How far the next one has been read.
  int64_t gapEnd_ = 0;    ///< The sink has heard of the bytes that were dropped before this offset.
  std::array<bool, 2> inLine_{};
};

/// Reads the selection until the wait's one task has ended, or its selected item has.
void followSelected(Database& database, Wait& wait, const Task& task,
                    const OutputSelection& selection, OutputSink& sink);

/// The selection so far, for reading by offsets. Later calls give the same bytes and then more.
OutputFile openSelected(Database& database, const Task& task, const OutputSelection& selection);

}  // namespace bg
