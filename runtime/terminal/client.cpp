#include "runtime/terminal/client.hpp"

#include <poll.h>

#include <array>

#include "runtime/ipc/lifeline.hpp"
#include "runtime/lookup/lookup.hpp"
#include "runtime/terminal/keystroke.hpp"
#include "store/base/audience.hpp"
#include "store/base/quantities.hpp"
#include "store/tables/task_queries.hpp"

namespace bg {
namespace {

bool ranWithPty(Database& database, const std::string& id) {
  return findRecipe(database, id).value_or(Recipe{}).pty;
}

Link linkTo(Database& database, const std::string& id, std::string_view action) {
  const auto check = [&] {
    const Task task = settleAndLoad(database, id);
    const auto refuse = [&](std::string_view cause) {
      throw Error(formatted("Cannot {} {}: {}", action, id, cause));
    };
    if (!task.running()) refuse(formatted("it has ended ({})", nameOf(task.status())));
    if (!task.interactive)
      refuse(formatted("it is not interactive. Start it with {}",
                       worded("bg-run -i", "interactive: true")));
    if (task.dormant())
      refuse(formatted("it was interrupted, and waits. {}",
                       worded("Run bg-resume", "bg_wait revives it")));
  };
  check();
  try {
    return Link::connect(database.home(), id);
  } catch (const SystemError&) {
    check();  // It may have ended since.
    throw;
  }
}

std::optional<std::string> liveScreenText(Database& database, const std::string& id) {
  const Instant deadline = now() + kSendPatience;
  TerminalClient client(database, id, "show the screen of");
  if (client.await(deadline) && client.link.trySend({Packet::Kind::Look})) {
    std::string text;
    while (const std::optional<Packet> packet = client.await(deadline)) {
      if (packet->kind != Packet::Kind::Text) return text;
      text += packet->bytes;
    }
  }
  if (now() < deadline) return std::nullopt;
  throw Error(formatted("Cannot show the screen of {}: its bg-terminal has not answered for {}", id,
                        durationText(kSendPatience)));
}

}  // namespace

void requireScreen(Database& database, const Task& task, std::string_view action) {
  if (task.interactive && ranWithPty(database, task.id)) return;
  throw Error(formatted(
      "Cannot {} {}: only a task {} has a screen. Use {}", action, task.id,
      worded("of bg-run -i --pty", "that bg_run started as interactive"),
      worded(task.interactive ? "bg-send and bg-logs" : "bg-logs", "bg_logs without screen")));
}

TerminalClient::TerminalClient(Database& database, const std::string& id, std::string_view action)
    : link(linkTo(database, id, action)) {
  lifeline = openLifeline(database.home(), id);
}

std::optional<Packet> TerminalClient::await(Instant deadline) {
  // The socket outlasts the task while its hook runs, so the lifeline tells of the end.
  std::array<pollfd, 2> sources{{{link.descriptor(), POLLIN, 0}, {lifeline.get(), 0, 0}}};
  while (true) {
    if (std::optional<Packet> packet = link.take()) return packet;
    if (link.ended() || !lifeline || now() >= deadline) return std::nullopt;
    poll(sources.data(), sources.size(), pollTimeout(deadline));
    if (sources[1].revents != 0) lifeline.close();
  }
}

Sender::Sender(Database& database, const std::string& id, std::optional<Millis> patience)
    : database_(database),
      id_(id),
      patience_(patience),
      client_(database, id, "send to"),
      hasTerminal_(ranWithPty(database, id)) {}

void Sender::checkKeys(const std::vector<std::string>& keys) const {
  for (const std::string& key : keys) parseKeystroke(key);
  if (keys.empty() || hasTerminal_) return;
  throw Error(formatted(
      "Cannot send a key to {}: it has no terminal. {}", id_,
      worded("Start it with -i --pty; for Ctrl-C use bg-kill -s INT, and for Ctrl-D use --eof",
             "Give text or eof, or stop it with bg_kill")));
}

void Sender::send(std::string_view bytes) {
  sendAs(Packet::Kind::Input, bytes);
}

void Sender::paste(std::string_view text) {
  awaitGreeting();
  sendAs(pastes_ ? Packet::Kind::Paste : Packet::Kind::Input, text);
}

void Sender::sendLine(const std::string& text) {
  awaitGreeting();
  if (!pastes_) return send(text + (hasTerminal_ ? '\r' : '\n'));
  paste(text);
  send("\r");
}

void Sender::awaitGreeting() {
  if (std::exchange(greeted_, true)) return;
  const std::string kinds = awaitAnswer("it has not started within").bytes;
  pastes_ = hasTerminal_ && kinds.find(static_cast<char>(Packet::Kind::Paste)) != std::string::npos;
}

void Sender::sendAs(Packet::Kind kind, std::string_view bytes) {
  while (!bytes.empty()) {
    std::string_view piece = bytes.substr(0, Packet::kMostBytes);
    // Other senders get their turn after a packet that ends a line.
    if (const size_t end = piece.rfind('\n'); end != std::string_view::npos) {
      piece = piece.substr(0, end + 1);
    }
    deliver({kind, std::string(piece)});
    taken_ += std::ssize(piece);
    bytes.remove_prefix(piece.size());
  }
}

void Sender::deliver(const Packet& packet) {
  awaitGreeting();
  // With one packet under way at a time, there is room.
  if (!client_.link.trySend(packet)) throw SystemError("send to", id_);
  awaitAnswer("another sender's line is unfinished, or it has read nothing for");
}

Packet Sender::awaitAnswer(std::string_view ifSilent) {
  const std::optional<Packet> answer = client_.await(patience_ ? now() + *patience_ : kNever);
  if (answer && answer->kind != Packet::Kind::Refused) return *answer;
  const auto message = [&](std::string_view cause) {
    return formatted("Cannot send to {}: {}{}", id_, cause,
                     taken_ > 0 ? formatted(". At least {} bytes were sent", taken_) : "");
  };
  if (answer) throw Error(message(answer->bytes));
  if (client_.link.ended() || !client_.lifeline) {
    throw Error(message(settleAndLoad(database_, id_).running()
                            ? "its attempt has ended, or its bg-terminal died"
                            : "it has ended"));
  }
  throw SendTimeout(message(formatted("{} {}", ifSilent, durationText(patience_.value_or(0ms)))));
}

std::string screenText(Database& database, const Task& task) {
  requireScreen(database, task, "show the screen of");
  std::optional<std::string> text;
  try {
    if (task.running() && task.phase != Phase::Waiting) text = liveScreenText(database, task.id);
  } catch (const Error&) {
    if (settleAndLoad(database, task.id).running()) throw;
  }
  if (!text) text = tryReadFile(database.home().screen(task.id));
  if (text || task.attempt == 0) return text.value_or("");
  throw Error(formatted("Cannot show the screen of {0}: none was saved. Use {1}", task.id,
                        worded("bg-logs --plain " + task.id, "bg_logs without screen")));
}

}  // namespace bg
