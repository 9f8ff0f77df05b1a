#include "store/tables/ports.hpp"

namespace bg {

std::vector<PortLease> allPortLeases(Database& database) {
  std::vector<PortLease> leases;
  for (Query row = database.query("SELECT port, place, name, wish FROM ports"); row.next();) {
    PortLease& lease = leases.emplace_back();
    row.into(lease.port, lease.place, lease.name, lease.wish);
  }
  return leases;
}

std::vector<PortUser> allPortUsers(Database& database) {
  std::vector<PortUser> users;
  for (Query row = database.query(
           "SELECT port, coalesce(project, launched_from), name, id FROM tasks INDEXED BY running"
           " WHERE status = 'running' AND port NOTNULL");
       row.next();) {
    PortUser& user = users.emplace_back();
    row.into(user.port, user.place, user.name, user.taskId);
  }
  return users;
}

std::optional<std::string> findPortUser(Database& database, const std::string& place,
                                        const std::string& name, const std::string& except) {
  return database.value<std::string>(
      "SELECT id FROM tasks INDEXED BY running WHERE status = 'running' AND name = ?"
      " AND port NOTNULL AND coalesce(project, launched_from) = ? AND id <> ?",
      name, place, except);
}

std::optional<int> leasedPort(Database& database, const std::string& place,
                              const std::string& name) {
  return database.value<int>("SELECT port FROM ports WHERE name = ? AND place = ?", name, place);
}

std::map<std::string, int> leasedPorts(Database& database, const std::string& place) {
  std::map<std::string, int> ports;
  for (Query row = database.query("SELECT name, port FROM ports WHERE place = ?", place);
       row.next();) {
    const auto name = row.take<std::string>();
    ports[name] = row.take<int>();
  }
  return ports;
}

void savePortLease(Transaction& transaction, const PortLease& lease) {
  transaction->execute("REPLACE INTO ports (port, place, name, wish) VALUES (?, ?, ?, ?)",
                       lease.port, lease.place, lease.name, lease.wish);
}

void deletePortLease(Transaction& transaction, int port) {
  transaction->execute("DELETE FROM ports WHERE port = ?", port);
}

}  // namespace bg
