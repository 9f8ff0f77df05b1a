#include "cmd/views/output_filters.hpp"

#include <array>
#include <ctime>

#include "store/base/format.hpp"

namespace bg {

void PlainFilter::write(const std::string& id, std::string_view bytes) {
  next_.write(id, texts_[id].feed(bytes));
}

void PlainFilter::came(const std::string& id, int64_t unixMillis) {
  next_.write(id, texts_[id].takeFinishedLines());
  next_.came(id, unixMillis);
}

void PlainFilter::attemptBegan(const std::string& id, int64_t number) {
  next_.write(id, texts_[id].finish());
  next_.attemptBegan(id, number);
}

void PlainFilter::caughtUp(const std::string& id) {
  next_.write(id, texts_[id].takeFinishedLines());
  next_.caughtUp(id);
}

void PlainFilter::skipped(const std::string& id, int64_t count) {
  next_.write(id, texts_[id].finish());
  next_.skipped(id, count);
}

void PlainFilter::ended(const std::string& id) {
  next_.write(id, texts_[id].finish());
  texts_.erase(id);
  next_.ended(id);
}

void TimestampFilter::write(const std::string& id, std::string_view bytes) {
  Line& line = lines_[id];
  std::string stamped;
  for (const char byte : bytes) {
    const bool redraws = line.previous == '\r' && byte != '\r' && byte != '\n';
    if (line.previous == '\n' || redraws) stamped += line.stamp;
    stamped += byte;
    line.previous = byte;
  }
  next_.write(id, stamped);
}

std::string timestampText(int64_t unixMillis) {
  const time_t seconds = unixMillis / 1000;
  tm local{};
  localtime_r(&seconds, &local);
  std::array<char, 32> text{};
  strftime(text.data(), text.size(), "%FT%T", &local);
  return formatted("{}.{:03} ", text.data(), unixMillis % 1000);
}

void TimestampFilter::came(const std::string& id, int64_t unixMillis) {
  lines_[id].stamp = timestampText(unixMillis);
}

void TimestampFilter::attemptBegan(const std::string& id, int64_t number) {
  if (std::exchange(lines_[id].previous, '\n') != '\n') next_.write(id, "\n");
  next_.attemptBegan(id, number);
}

}  // namespace bg
