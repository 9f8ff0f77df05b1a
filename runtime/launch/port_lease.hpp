#pragma once

#include <map>
#include <string>
#include <vector>

#include "store/tables/ports.hpp"

// Which port a name gets. The writer lock keeps two launches from choosing the same.

namespace bg {

struct PortWish {
  std::string name;
  int port = 0;  ///< As Recipe::port.
};

/// Leases a port to each of these distinct names in `place`, and returns them by name. It is the
/// first that can be had of: a wish that is new, the name's last port, its wish, and any. A port
/// can be had if a running task of that name has it, or if it is free and nobody else's.
/// Throws Error if none is left.
std::map<std::string, int> leasePorts(Transaction& transaction, const std::string& place,
                                      const std::vector<PortWish>& wishes);

}  // namespace bg
