#include <algorithm>
#include <array>
#include <iostream>

#include "tests/bench/rows.hpp"

namespace bg::bench {
namespace {

struct Row {
  std::string_view name;
  void (*measure)(const Arena&);
};

constexpr auto kRows = std::to_array<Row>({{"launch", launch},   {"wait", launchAndWait},
                                           {"status", status},   {"submitters", submitters},
                                           {"output", output},   {"terminal", terminalOutput},
                                           {"memory", memory},   {"wake", wake},
                                           {"watch", watch},     {"memory-limit", memoryLimit},
                                           {"history", history}, {"year", year},
                                           {"tail", tail},       {"search", search},
                                           {"project", project}, {"queue", queue},
                                           {"batch", batch},     {"big-batch", bigBatch},
                                           {"sweep", sweep},     {"csv", sweepTable},
                                           {"turn", handOver},   {"crowd", crowd}});

int measure(const Words& wanted) {
  for (const std::string& name : wanted) {
    if (std::any_of(kRows.begin(), kRows.end(), [&](const Row& row) { return row.name == name; }))
      continue;
    std::cerr << "bg-bench: Unknown row " << name << ". The rows are:";
    for (const Row& row : kRows) std::cerr << ' ' << row.name;
    std::cerr << '\n';
    return 2;
  }
  if (!installed("pueued")) std::cerr << "bg-bench: pueue is not installed, so it is skipped.\n";
  for (const Row& row : kRows) {
    if (wanted.empty() || std::count(wanted.begin(), wanted.end(), row.name) > 0)
      row.measure(Arena());
  }
  return 0;
}

}  // namespace
}  // namespace bg::bench

int main(int argc, char** argv) {
  try {
    return bg::bench::measure({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "bg-bench: " << error.what() << '\n';
    return 1;
  }
}
