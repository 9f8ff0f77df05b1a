#include "runtime/ipc/lifeline.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "store/base/error.hpp"

namespace bg {

Lifeline::Lifeline(const Home& home, std::string_view id) {
  const std::string path = home.lifeline(id);
  if (mkfifo(path.c_str(), 0600) != 0) throw SystemError("create", path);
  // Two descriptions rather than one O_RDWR: inotify then tells the supervisor's close, the only
  // one of a reader, from those of visitors.
  reader_ = openFile(path, O_RDONLY | O_NONBLOCK);
  writer_ = openFile(path, O_WRONLY | O_NONBLOCK);
}

std::optional<Request> Lifeline::take() {
  Request request;
  if (read(reader_.get(), &request, sizeof request) != sizeof request) return std::nullopt;
  return request;
}

Fd openLifeline(const Home& home, std::string_view id) {
  const std::string path = home.lifeline(id);
  Fd line = tryOpen(path, O_WRONLY | O_NONBLOCK);
  // Any other failure says nothing about the supervisor, and must not be taken for a loss.
  if (!line && errno != ENXIO && errno != ENOENT) throw SystemError("open", path);
  return line;
}

void sendRequest(const Home& home, std::string_view id, const Request& request) {
  const Fd line = openLifeline(home, id);
  if (!line || write(line.get(), &request, sizeof request) >= 0 || errno == EPIPE) return;
  // A full mailbox will wake its supervisor anyway.
  if (errno == EAGAIN && request.kind == Request::Kind::Review) return;
  throw SystemError("reach the supervisor of", id);
}

void commitAndWake(Transaction& transaction, const TaskIds& wake) {
  // Before the commit, so that no crash can fall between the two. A review takes the writer lock,
  // and so sees this transaction's outcome.
  for (const std::string& id : wake) sendRequest(transaction->home(), id, {});
  transaction.commit();
}

}  // namespace bg
