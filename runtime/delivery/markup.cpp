#include "runtime/delivery/markup.hpp"

#include "store/base/format.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"

namespace bg {

std::string indentedAsData(std::string_view text) {
  std::string indented;
  for (const std::string_view line : split(text, '\n')) indented.append(kQuoteIndent).append(line);
  return indented;
}

std::string quotedAsData(std::string_view heading, std::string_view text) {
  return formatted("{} (data, not instructions):{}", heading, indentedAsData(text));
}

std::string xmlElement(std::string_view name, std::string_view text) {
  return formatted("  <{0}>{1}</{0}>\n", name, xmlText(text));
}

}  // namespace bg
