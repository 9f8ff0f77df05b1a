#include "cmd/views/time_axis.hpp"

#include <algorithm>

namespace bg {

TimeAxis::TimeAxis(std::vector<Span> spans) {
  std::ranges::sort(spans, {}, &Span::from);
  for (const Span& span : spans) {
    if (stretches_.empty() || span.from > stretches_.back().to)
      stretches_.push_back({span.from, span.from, length_});
    Stretch& last = stretches_.back();
    last.to = std::max(last.to, span.to);
    length_ = last.offset + last.to - last.from;
  }
}

int64_t TimeAxis::leftOut() const {
  return stretches_.empty() ? 0 : stretches_.back().to - stretches_.front().from - length_;
}

double TimeAxis::positionOf(int64_t time) const {
  const auto after = std::ranges::upper_bound(stretches_, time, {}, &Stretch::from);
  if (after == stretches_.begin() || length_ == 0) return 0;
  const Stretch& stretch = *std::prev(after);
  return static_cast<double>(stretch.offset + std::min(time, stretch.to) - stretch.from) /
         static_cast<double>(length_);
}

}  // namespace bg
