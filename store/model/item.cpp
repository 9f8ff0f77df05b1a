#include "store/model/item.hpp"

#include "store/base/format.hpp"
#include "store/base/strings.hpp"

namespace bg {

std::string ItemCounts::json() const {
  return formatted(R"({{"total":{},"completed":{},"failed":{},"running":{},"waiting":{}}})", total,
                   completed, failed, running, waiting());
}

ItemCounts ItemCounts::fromJson(std::string_view json) {
  const std::vector<std::string_view> members = split(json, ',');
  const auto number = [&](size_t index) {
    const std::string_view member = index < members.size() ? members[index] : "";
    return toInteger(member.substr(member.find(':') + 1)).value_or(0);
  };
  return {number(0), number(1), number(2), number(3)};
}

}  // namespace bg
