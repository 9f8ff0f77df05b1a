#include "cmd/cli/task_operands.hpp"

#include <set>

#include "cmd/cli/console.hpp"

namespace bg {

std::string resolveId(Database& database, std::string_view text, const std::string& owner,
                      Intent intent) {
  MeantTask meant = findMeantTask(database, text, {owner}, intent);
  if (meant.remark) warn(*meant.remark);
  return std::move(meant.id);
}

TaskIds resolveIds(Database& database, const std::vector<std::string>& texts,
                   const std::string& owner, Intent intent) {
  TaskIds ids;
  std::set<std::string> seen;
  for (const std::string& text : texts) {
    std::string id = resolveId(database, text, owner, intent);
    if (seen.insert(id).second) ids.push_back(std::move(id));
  }
  return ids;
}

void declareHere(CommandLine& line, std::optional<std::string>& place, std::string_view help) {
  line.add("--here", help, [&place](const std::string&) { place = Origin::here().place(); });
}

}  // namespace bg
