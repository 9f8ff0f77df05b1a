#include "cmd/agents/hook/seat.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "store/base/fields.hpp"

namespace bg {
namespace {

Seat readSeat(const std::string& path) {
  return decodeFields<Seat>(tryReadFile(path).value_or(""));
}

bool lives(const std::string& identity) {
  return livingProcess(identity).has_value();
}

}  // namespace

std::string identityOf(const Process& process) {
  return formatted("{}@{}", process.pid, process.startTicks);
}

std::optional<Process> livingProcess(std::string_view identity) {
  const auto pid = toInteger(identity.substr(0, identity.find('@')));
  std::optional<Process> process = findProcess(static_cast<int>(pid.value_or(0)));
  return process && !process->exited && identityOf(*process) == identity ? process : std::nullopt;
}

Seat Seat::of(const Conversation& conversation) {
  return readSeat(conversation.seatPath());
}

std::vector<Seat> Seat::all(const Home& home) {
  std::vector<Seat> seats;
  for (const std::string& name : listDirectory(home.conversations())) {
    if (name.ends_with(".seat")) seats.push_back(readSeat(home.conversations() + '/' + name));
  }
  return seats;
}

void Seat::save(const Home& home) const {
  replaceConversationFile(home, Conversation(home, conversation, conversation).seatPath(),
                          encodeFields(*this));
}

void Seat::setWindows(const std::vector<Process>& processes) {
  windows.clear();
  terminal.clear();
  for (const Process& process : processes) windows.push_back(identityOf(process));
  if (processes.size() != 1) return;
  struct stat facts {};
  const auto path = tryRealPath(formatted("/proc/{}/fd/2", processes.front().pid));
  if (!path || stat(path->c_str(), &facts) != 0 || !S_ISCHR(facts.st_mode)) return;
  terminal = *path;
  terminalBirth = facts.st_ctime;
}

bool Seat::windowIsOpen() const {
  return !windows.empty() && std::ranges::all_of(windows, lives);
}

bool Seat::sharesWindow(const Seat& other) const {
  return std::ranges::find_first_of(windows, other.windows) != windows.end();
}

bool Seat::isDeserted() const {
  if (state == State::Open) return !host.empty() && !lives(host);
  return state == State::Left || !windowIsOpen();
}

void Seat::tellUser(const std::string& line) const {
  const Fd file = tryOpen(terminal, O_WRONLY | O_NOCTTY | O_NONBLOCK);
  struct stat facts {};
  if (!file || isatty(file.get()) == 0 || fstat(file.get(), &facts) != 0) return;
  if (facts.st_ctime != terminalBirth) return;
  // The terminal may still be raw. One that is stopped or gone has no reader to tell.
  const std::string text = "\r\n" + line + "\r\n";
  std::ignore = write(file.get(), text.data(), text.size());
}

}  // namespace bg
