#pragma once

#include "store/model/task.hpp"
#include "store/sqlite/database.hpp"

namespace bg {

enum class Move { Sooner, Later };

/// Makes a member that has not started change places with its neighbour in waitingInOrder(), among
/// those that are as ready, blocked or held as it is. No other two change their order. Priorities
/// only rise, and no more than they must, so a newcomer still joins at the back. False if it has no
/// such neighbour.
bool swapWithNeighbour(Transaction& transaction, const Task& task, Move move);

}  // namespace bg
