#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/output/writer.hpp"
#include "runtime/pattern/line_matcher.hpp"
#include "runtime/supervisor/silence_watch.hpp"
#include "store/model/alert.hpp"

namespace bg {

/// Finds the events that a task's recipe asks to be alerted of, in the process that writes its
/// output. It gathers them, so that a flood costs a write a second. Without alerts it does nothing.
class AlertWatch {
 public:
  /// `output` must outlive this.
  AlertWatch(OutputWriter& output, std::string id) : output_(output), silence_(std::move(id)) {}
  AlertWatch(const AlertWatch&) = delete;
  AlertWatch& operator=(const AlertWatch&) = delete;
  ~AlertWatch() { output_.showTo({}); }

  /// At the start, and after an edit.
  void configure(const Recipe& recipe);

  /// Silence counts only while a command is at work.
  SilenceWatch& silence() { return silence_; }

  /// An attempt of the task, or of an `item`, has printed all that it will. `failure` says why it
  /// has failed, if another follows.
  void attemptEnded(int32_t item, const std::optional<std::string>& failure = {});

  /// When to call due().
  [[nodiscard]] Instant deadline() const;

  /// What is to be recorded now, or null. With `last` it gathers no longer. They stay until
  /// recorded() is called.
  const AlertEvents* due(bool last = false);
  void recorded();
  void retryAt(Instant time) { nextWrite_ = time; }

 private:
  /// The search in one stream. A line counts once, however many patterns match it, and whenever.
  struct Search {
    std::vector<LineMatcher> matchers;
    int64_t lastCounted = 0;  ///< A line's number.
  };

  /// The output of the task, or of one item.
  struct Source {
    std::map<Stream, Search> searches;
    std::string tail;
  };

  /// A match whose next lines may still come.
  struct Gathering {
    int32_t item = 0;
    std::string line;
    std::string following;
    Instant until;
  };

  void take(Label label, std::string_view bytes);
  void matchUnfinished(int32_t item, bool ended);
  void noteMatch(int32_t item, std::string_view line, std::string_view following);
  [[nodiscard]] std::string textOf(const Gathering& match) const;
  void add(const AlertEvents& events);
  void endGathering();
  [[nodiscard]] Instant writeDue() const;

  OutputWriter& output_;
  std::vector<LineMatcher> patterns_;
  std::vector<std::string> expressions_;
  bool tellsRestarts_ = false;
  SilenceWatch silence_;
  std::map<int32_t, Source> sources_;
  int32_t lastItem_ = 0;  ///< That has printed.
  std::optional<Gathering> gathering_;
  std::optional<AlertEvents> events_;
  std::optional<Gathering> lastMatch_;  ///< Of those that have folded in; not yet plain text.
  Instant unfinishedDue_ = kNever;
  Instant nextWrite_;
};

}  // namespace bg
