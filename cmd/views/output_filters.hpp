#pragma once

#include <map>
#include <string>

#include "runtime/output/plain.hpp"
#include "runtime/reading/output_sink.hpp"

namespace bg {

/// Passes everything on to the next sink. Each filter overrides what it changes.
class OutputFilter : public OutputSink {
 public:
  explicit OutputFilter(OutputSink& next) : next_(next) {}

  void write(const std::string& id, std::string_view bytes) override { next_.write(id, bytes); }
  [[nodiscard]] bool wantsTimes() const override { return next_.wantsTimes(); }
  [[nodiscard]] bool wantsAttempts() const override { return next_.wantsAttempts(); }
  void came(const std::string& id, int64_t unixMillis) override { next_.came(id, unixMillis); }
  void attemptBegan(const std::string& id, int64_t number) override {
    next_.attemptBegan(id, number);
  }
  void caughtUp(const std::string& id) override { next_.caughtUp(id); }
  void skipped(const std::string& id, int64_t count) override { next_.skipped(id, count); }
  void ended(const std::string& id) override { next_.ended(id); }

 protected:
  OutputSink& next_;
};

/// Passes output on as PlainText gives it.
class PlainFilter : public OutputFilter {
 public:
  using OutputFilter::OutputFilter;

  void write(const std::string& id, std::string_view bytes) override;
  void came(const std::string& id, int64_t unixMillis) override;
  void attemptBegan(const std::string& id, int64_t number) override;
  void caughtUp(const std::string& id) override;
  void skipped(const std::string& id, int64_t count) override;
  void ended(const std::string& id) override;

 private:
  std::map<std::string, PlainText> texts_;
};

/// The local time and a space, to go before a line.
std::string timestampText(int64_t unixMillis);

/// Starts each line, and each redrawing of it, with the local time at which it came.
class TimestampFilter : public OutputFilter {
 public:
  using OutputFilter::OutputFilter;

  void write(const std::string& id, std::string_view bytes) override;
  [[nodiscard]] bool wantsTimes() const override { return true; }
  void came(const std::string& id, int64_t unixMillis) override;
  void attemptBegan(const std::string& id, int64_t number) override;

 private:
  struct Line {
    std::string stamp;
    char previous = '\n';
  };

  std::map<std::string, Line> lines_;
};

/// The filters that a reader has asked for, in front of `last`.
class OutputFilters {
 public:
  OutputFilters(OutputSink& last, bool plain, bool timestamps)
      : stamped_(last),
        afterPlain_(timestamps ? stamped_ : last),
        plain_(afterPlain_),
        first_(plain ? plain_ : afterPlain_) {}

  [[nodiscard]] OutputSink& first() const { return first_; }

 private:
  TimestampFilter stamped_;
  OutputSink& afterPlain_;
  PlainFilter plain_;
  OutputSink& first_;
};

}  // namespace bg
