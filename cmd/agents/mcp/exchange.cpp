#include "cmd/agents/mcp/exchange.hpp"

#include "store/base/strings.hpp"

namespace bg::mcp {

bool Exchange::tryAnswer() {
  if (std::ranges::any_of(calls, [](const Call& call) { return !call.worker.reply(); }))
    return false;
  for (const Call& call : calls) replies.push_back(call.worker.reply().value());
  if (!replies.empty()) writeMessage(batch ? '[' + joined(replies, ",") + ']' : replies.front());
  // Only now, since a worker marks a notification as delivered when it hears this.
  for (const Call& call : calls) call.worker.confirm();
  return true;
}

}  // namespace bg::mcp
