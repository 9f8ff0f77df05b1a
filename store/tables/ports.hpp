#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "store/sqlite/database.hpp"

// A port is leased to a name in a place, which is an Origin::place(). The lease outlasts the tasks
// of that name. runtime/launch/port_lease.hpp decides who gets which.

namespace bg {

struct PortLease {
  int port = 0;
  std::string place;
  std::string name;
  int wish = 0;  ///< As Recipe::port, when it was last asked for.
};

/// A running task that has a port. That may no longer be the one that is leased to its name.
struct PortUser {
  int port = 0;
  std::string place;
  std::string name;
  std::string taskId;
};

std::vector<PortLease> allPortLeases(Database& database);
std::vector<PortUser> allPortUsers(Database& database);

/// The running task of this name and place that has a port, unless that is the task `except`.
std::optional<std::string> findPortUser(Database& database, const std::string& place,
                                        const std::string& name, const std::string& except);

std::optional<int> leasedPort(Database& database, const std::string& place,
                              const std::string& name);

/// By name.
std::map<std::string, int> leasedPorts(Database& database, const std::string& place);

/// It takes the place of any other lease of that port. The name must have no other.
void savePortLease(Transaction& transaction, const PortLease& lease);

void deletePortLease(Transaction& transaction, int port);

}  // namespace bg
