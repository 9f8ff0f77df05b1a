#include "store/model/alert.hpp"

#include "store/base/format.hpp"
#include "store/base/strings.hpp"

namespace bg {

void AlertEvents::fold(const AlertEvents& later) {
  last = later.last.value_or(later.first);
  count += later.count;
}

std::string AlertEvents::text() const {
  // The lines that followed a match may hold the last one.
  if (!last ||
      formatted("\n{}\n", first.text).find(formatted("\n{}\n", last->text)) != std::string::npos)
    return first.text;
  return formatted("{}{}{}", first.text, kGap, last->text);
}

std::optional<AlertKey> AlertKey::parse(std::string_view text) {
  const size_t dot = text.rfind('.');
  const auto number =
      dot == std::string_view::npos ? std::nullopt : toInteger(text.substr(dot + 1));
  if (!number) return std::nullopt;
  return AlertKey{std::string(text.substr(0, dot)), *number};
}

std::string AlertKey::text() const {
  return formatted("{}.{}", task, number);
}

}  // namespace bg
