#include "store/tables/queue_order.hpp"

#include <algorithm>

namespace bg {
namespace {

struct PlaceInQueue {
  int64_t seq = 0;
  int64_t priority = 0;
};

std::vector<PlaceInQueue> placesBeside(Database& database, const Task& task) {
  Query row = database.query(
      "SELECT seq, priority FROM tasks INDEXED BY running WHERE status = 'running' AND queue = ?"
      " AND attempt = 0 AND held = ? AND (blockers > 0) = ? ORDER BY priority DESC, seq",
      task.queue, task.held, task.blockers > 0);
  std::vector<PlaceInQueue> places;
  while (row.next()) {
    PlaceInQueue& place = places.emplace_back();
    row.into(place.seq, place.priority);
  }
  return places;
}

}  // namespace

bool swapWithNeighbour(Transaction& transaction, const Task& task, Move move) {
  std::vector<PlaceInQueue> places = placesBeside(transaction.database(), task);
  const auto own =
      static_cast<size_t>(std::ranges::find(places, task.seq, &PlaceInQueue::seq) - places.begin());
  size_t later = move == Move::Sooner ? own : own + 1;
  if (later == 0 || later >= places.size()) return false;
  std::swap(places[later - 1], places[later]);
  for (; later > 0; --later) {
    PlaceInQueue& ahead = places[later - 1];
    const int64_t needed = places[later].priority + (ahead.seq > places[later].seq ? 1 : 0);
    if (ahead.priority >= needed) continue;
    ahead.priority = needed;
    transaction->execute("UPDATE tasks SET priority = ? WHERE seq = ?", needed, ahead.seq);
  }
  return true;
}

}  // namespace bg
