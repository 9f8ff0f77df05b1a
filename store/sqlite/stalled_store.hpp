#pragma once

#include "store/model/home.hpp"

namespace bg {

/// Whether writers are kept out by something that may never end: another SQLite client's
/// transaction, or a stopped process. A store that is only busy with bg's writers is not stalled.
///
/// This process must have no connection open, since looking would drop that connection's locks.
bool storeIsStalled(const Home& home);

}  // namespace bg
