#include "runtime/slurm/client.hpp"

#include <sys/epoll.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "store/base/error.hpp"

namespace bg {
namespace {

/// What has arrived, if anything. Closes `source` at its end.
std::string readPiece(Fd& source) {
  std::array<char, 16384> piece;
  const ssize_t count = source ? read(source.get(), piece.data(), piece.size()) : -1;
  if (count == 0) source.close();
  return {piece.data(), static_cast<size_t>(std::max<ssize_t>(count, 0))};
}

void watchChanges(const Fd& set, const Fd& source, uint32_t events) {
  epoll_event change{.events = events | EPOLLET, .data = {}};
  if (epoll_ctl(set.get(), EPOLL_CTL_ADD, source.get(), &change) != 0) {
    throw SystemError("watch", "srun");
  }
}

}  // namespace

SlurmClient::SlurmClient(ChildPlan plan, bool splitsErrors, NodeReports& reports)
    : reports_(reports),
      splitsErrors_(splitsErrors),
      news_(anyReadable({messagePipe_.reader.get()}, plan.argv.at(0))) {
  messages_.client = plan.argv[0].substr(plan.argv[0].rfind('/') + 1);
  if (splitsErrors) {
    // srun opens this name itself, so that nothing the command writes is taken for srun's word.
    errorPipe_ = makePipe();
    plan.argv.insert(plan.argv.begin() + 1,
                     formatted("--error=/proc/{}/fd/{}", getpid(), errorPipe_.writer.get()));
    // It must not block, since its reader is this process.
    errors_ = Fd(fcntl(plan.errors, F_DUPFD_CLOEXEC, 0));
    fcntl(errors_.get(), F_SETFL, O_NONBLOCK);
    watchChanges(news_, errorPipe_.reader, EPOLLIN);
    watchChanges(news_, errors_, EPOLLOUT);
  }
  plan.errors = messagePipe_.writer.get();
  child_.emplace(plan);
  messagePipe_.writer.close();
}

void SlurmClient::read() {
  std::array<epoll_event, 3> changes{};
  epoll_wait(news_.get(), changes.data(), changes.size(), 0);
  for (std::string piece; !(piece = readPiece(messagePipe_.reader)).empty();) {
    messages_.append(splitsErrors_ ? piece : reports_.sift(piece));
  }
  if (errors_) passOnErrors();
}

bool SlurmClient::readErrors() {
  const std::string piece = readPiece(errorPipe_.reader);
  const std::string others = reports_.sift(piece, !errorPipe_.reader);
  unsentErrors_.append(others, messages_.takeUpToAnnouncement(others));
  return !piece.empty() || !others.empty();
}

void SlurmClient::passOnErrors() {
  while (!unsentErrors_.empty() || readErrors()) {
    const ssize_t count = write(errors_.get(), unsentErrors_.data(), unsentErrors_.size());
    if (count < 0 && errno == EAGAIN) return;
    unsentErrors_.erase(0, count < 0 ? std::string::npos : static_cast<size_t>(count));
  }
  if (!errorPipe_.reader) errors_.close();
}

std::optional<Outcome> SlurmClient::exited() {
  reaped_ = true;
  errorPipe_.writer.close();
  // The last frames must not wait behind output for which there is no room.
  while (splitsErrors_ && readErrors()) {
  }
  read();
  std::optional<Outcome> failure = child_->startFailure();
  if (failure && failure->exitCode == 127) {
    failure->error =
        formatted("Cannot run {}: command not found. --slurm needs Slurm's commands in PATH",
                  messages_.client);
  }
  return failure;
}

void SlurmClient::signal(int number) const {
  // Its pid is ours until it is reaped.
  if (!reaped_) kill(child_->pid(), number);
}

}  // namespace bg
