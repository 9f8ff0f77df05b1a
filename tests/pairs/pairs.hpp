#pragma once

#include <string>
#include <vector>

#include "store/base/strings.hpp"
#include "store/model/task_options.hpp"
#include "tests/support/sandbox.hpp"

// Tries the options of the table in pairs, by pairs.sh.

namespace bg::test {

using Names = std::vector<std::string>;

/// The options of bg-run that need no cluster.
inline Names localOptions() {
  Names names{"wait", "json"};
  for (const TaskOption& option : taskOptions()) {
    if (!option.name().empty() && !option.name().starts_with("slurm"))
      names.emplace_back(option.name());
  }
  return names;
}

/// Every `shares`th of them, from the one at `share`, so that tests can run side by side.
inline Names shareOfOptions(size_t share, size_t shares) {
  const Names all = localOptions();
  Names names;
  for (size_t index = share; index < all.size(); index += shares) names.push_back(all[index]);
  return names;
}

inline void checkPairs(Sandbox& sandbox, const Names& options, const Names& partners,
                       bool alsoAlone = true) {
  std::string script = "source $SOURCE/tests/pairs/pairs.sh";
  size_t pairs = 0;
  for (const std::string& option : options) {
    if (alsoAlone) script += "\ntry_alone " + option;
    script += "\ntry_pairs " + option;
    for (const std::string& partner : partners) {
      if (++pairs % testStride() != 0) continue;
      // --notify and --no-notify are one option, of which the last use counts.
      const bool negates = partner == "no-" + option || option == "no-" + partner;
      if (partner != option &&
          (!negates || partner.ends_with("after") || partner.ends_with("alert")))
        script += ' ' + partner;
    }
  }
  const std::string faults = sandbox.out(script, 20min);
  INFO(faults);
  CHECK(faults.empty());
}

}  // namespace bg::test
