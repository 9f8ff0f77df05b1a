#include "runtime/launch/port_lease.hpp"

#include <unistd.h>

#include "runtime/process/tcp_ports.hpp"
#include "store/base/error.hpp"
#include "store/base/text.hpp"
#include "store/model/recipe.hpp"

namespace bg {
namespace {

/// Above the ports that browsers refuse, of which the last is 10080, and those of most servers.
constexpr int kFirstAutoPort = 20000;
constexpr int kAutoPorts = 65536 - kFirstAutoPort;
/// A search starts within this many of the first, by the name. So other stores, which know nothing
/// of this one's leases, seldom choose the same.
constexpr size_t kAutoPortSpread = 10000;

bool placeIsGone(const std::string& place) {
  // A path that was not UTF-8 is stored in a form that never leads anywhere.
  return place.find("\uFFFD") == std::string::npos && access(place.c_str(), F_OK) != 0 &&
         (errno == ENOENT || errno == ENOTDIR);
}

/// The leases of one transaction, as the names of one place see them.
class PortLedger {
 public:
  PortLedger(Transaction& transaction, std::string place)
      : transaction_(transaction), place_(std::move(place)) {
    for (const PortLease& lease : allPortLeases(transaction.database())) {
      leases_[lease.port] = lease;
      if (lease.place == place_) last_[lease.name] = lease;
    }
    for (const PortUser& user : allPortUsers(transaction.database())) {
      users_[user.port] = user;
      if (user.place == place_) last_.try_emplace(user.name, PortLease{user.port});
    }
  }

  std::map<std::string, int> lease(const std::vector<PortWish>& wishes) {
    // In rounds, so that no name takes by chance what another has a better claim to. Those with
    // new wishes let go first, and so can swap.
    for (const PortWish& wish : wishes) {
      if (isNew(wish) && last_.contains(wish.name)) releaseOwn(wish.name);
    }
    for (const PortWish& wish : wishes) {
      if (isNew(wish)) tryToGrant(wish, wish.port);
    }
    for (const PortWish& wish : wishes) {
      const auto last = last_.find(wish.name);
      if (last != last_.end() && !tryToGrant(wish, last->second.port)) releaseOwn(wish.name);
    }
    for (const PortWish& wish : wishes) {
      if (!tryToGrant(wish, wish.port)) grantAny(wish);
    }
    return granted_;
  }

 private:
  [[nodiscard]] bool isNew(const PortWish& wish) const {
    const auto last = last_.find(wish.name);
    return wish.port != Recipe::kAnyPort && (last == last_.end() || last->second.wish != wish.port);
  }

  [[nodiscard]] bool belongsTo(const auto& holder, const std::string& name) const {
    return holder.place == place_ && holder.name == name;
  }

  void releaseOwn(const std::string& name) {
    const auto lease = leases_.find(last_.at(name).port);
    if (lease == leases_.end() || !belongsTo(lease->second, name)) return;
    deletePortLease(transaction_, lease->first);
    leases_.erase(lease);
  }

  [[nodiscard]] bool canBeHad(const std::string& name, int port, bool takesIdleLease) const {
    if (const auto user = users_.find(port); user != users_.end())
      return belongsTo(user->second, name);
    const auto lease = leases_.find(port);
    if (lease != leases_.end() && !belongsTo(lease->second, name)) {
      const PortLease& other = lease->second;
      const bool justGranted = other.place == place_ && granted_.contains(other.name);
      if (justGranted || !(takesIdleLease || placeIsGone(other.place))) return false;
    }
    return isPortFree(port);
  }

  /// Says whether the name has a port now.
  bool tryToGrant(const PortWish& wish, int port, bool takesIdleLease = false) {
    if (granted_.contains(wish.name)) return true;
    if (port == Recipe::kAnyPort || !canBeHad(wish.name, port, takesIdleLease)) return false;
    PortLease& lease = leases_[port];
    if (!belongsTo(lease, wish.name) || lease.wish != wish.port) {
      lease = {port, place_, wish.name, wish.port};
      savePortLease(transaction_, lease);
    }
    granted_[wish.name] = port;
    return true;
  }

  void grantAny(const PortWish& wish) {
    if (!std::exchange(swept_, true)) sweep();
    const auto start =
        static_cast<int>(std::hash<std::string>()(place_ + '/' + wish.name) % kAutoPortSpread);
    const auto [firstEphemeral, lastEphemeral] = ephemeralPorts();
    // An outgoing connection may take an ephemeral port at any time, so those come last of all.
    for (const bool ephemeral : {false, true}) {
      for (const bool takesIdleLease : {false, true}) {
        for (int step = 0; step < kAutoPorts; ++step) {
          const int port = kFirstAutoPort + (start + step) % kAutoPorts;
          if ((port >= firstEphemeral && port <= lastEphemeral) == ephemeral &&
              tryToGrant(wish, port, takesIdleLease))
            return;
        }
      }
    }
    throw Error(formatted("Cannot lease a port to '{}': none is free", visible(wish.name)));
  }

  /// Ends the leases of folders that are gone.
  void sweep() {
    std::erase_if(leases_, [this](const auto& entry) {
      const PortLease& lease = entry.second;
      if (lease.place == place_ || users_.contains(lease.port) || !placeIsGone(lease.place))
        return false;
      deletePortLease(transaction_, lease.port);
      return true;
    });
  }

  Transaction& transaction_;
  std::string place_;
  std::map<int, PortLease> leases_;
  std::map<int, PortUser> users_;
  std::map<std::string, PortLease> last_;  ///< What each name of this place had at the outset.
  std::map<std::string, int> granted_;
  bool swept_ = false;
};

}  // namespace

std::map<std::string, int> leasePorts(Transaction& transaction, const std::string& place,
                                      const std::vector<PortWish>& wishes) {
  if (wishes.empty()) return {};
  return PortLedger(transaction, place).lease(wishes);
}

}  // namespace bg
