#pragma once

#include "tests/bench/harness.hpp"

// Each prints one or more lines of the benchmark. docs/performance.md gives the method.

namespace bg::bench {

// Beside the peers.
void launch(const Arena& arena);
void launchAndWait(const Arena& arena);
void status(const Arena& arena);
void submitters(const Arena& arena);
void output(const Arena& arena);
void memory(const Arena& arena);
void queue(const Arena& arena);
void batch(const Arena& arena);
void search(const Arena& arena);
void project(const Arena& arena);

// Beside bg itself, at another size.
void terminalOutput(const Arena& arena);
void wake(const Arena& arena);
void watch(const Arena& arena);
void memoryLimit(const Arena& arena);
void history(const Arena& arena);
void year(const Arena& arena);
void tail(const Arena& arena);
void handOver(const Arena& arena);
void crowd(const Arena& arena);
void bigBatch(const Arena& arena);
void sweep(const Arena& arena);
void sweepTable(const Arena& arena);

}  // namespace bg::bench
