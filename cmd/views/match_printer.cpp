#include "cmd/views/match_printer.hpp"

#include <nlohmann/json.hpp>

#include "cmd/views/json.hpp"
#include "cmd/views/output_filters.hpp"
#include "store/base/format.hpp"
#include "store/base/text.hpp"

namespace bg {

std::string foundLineText(const FoundLine& line, std::string_view label) {
  std::string text = line.startsGroup ? "--\n" : "";
  text.append(label).append(std::to_string(line.number)).append(line.matches ? ":" : "-");
  return text.append(line.text).append("\n");
}

std::string itemLabel(const FoundLine& line) {
  return line.item != nullptr ? formatted("[item {}] ", line.item->number) : "";
}

void MatchPrinter::found(const std::string& id, const FoundLine& line) {
  constexpr size_t kMostUnprinted = size_t{32} * 1024;
  const bool tagged = selection_.tagged && line.item != nullptr;
  if (json_) {
    unprinted_ += jsonText({{"taskId", id},
                            {"item", line.item != nullptr ? Json(line.item->number) : Json()},
                            {"tag", tagged ? Json(line.item->tag()) : Json()},
                            {"line", line.number},
                            {"offset", line.offset},
                            {"time", selection_.timed ? Json(line.time) : Json()},
                            {"match", line.matches},
                            {"text", line.text}}) +
                  '\n';
  } else {
    std::string label = selection_.timed ? timestampText(line.time) : "";
    if (tagged) {
      label += visible(line.item->tag()) + '\t';
    } else if (!selection_.item) {
      label += itemLabel(line);
    }
    unprinted_ += foundLineText(line, label);
  }
  if (unprinted_.size() > kMostUnprinted) caughtUp(id);
}

void MatchPrinter::caughtUp(const std::string& id) {
  if (!unprinted_.empty()) printer_.write(id, unprinted_);
  unprinted_.clear();
}

void MatchPrinter::missed(const std::string& id, int64_t count) {
  caughtUp(id);
  printer_.skipped(id, count);
}

void MatchPrinter::ended(const std::string& id) {
  LineSearch::ended(id);
  caughtUp(id);
}

}  // namespace bg
