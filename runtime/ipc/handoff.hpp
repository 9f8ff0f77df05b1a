#pragma once

#include <optional>
#include <string>

#include "store/base/fields.hpp"
#include "store/base/file.hpp"
#include "store/model/recipe.hpp"
#include "store/model/surroundings.hpp"
#include "store/model/task.hpp"
#include "store/tables/admission.hpp"

// How a launcher hands a task to a new supervisor, over a socket that is the supervisor's stdin:
//
//   launcher                              supervisor
//   Assignment  ------------------------>  takes the lifeline, makes the output file,
//   opens the database meanwhile           forks the command and holds it at its gate
//               <------------------------  SetupReport
//   commits and syncs the row
//   Admission    ------------------------>  opens the gate, or begins to wait
//               <------------------------  one byte, once the command has started
//
// A task that may have to wait is not forked at first. If it turns out to have its turn, the
// launcher asks for the fork from inside its transaction, and gets a second SetupReport.
//
// So the row is on disk before the command runs, and the lifeline is held before the row is seen.
// End of file in place of the admission aborts the launch. End of file in place of the byte means
// that the task has ended, and its row says how. While the launcher keeps the socket open, a
// further byte tells it whenever the output has grown.
//
// The two can be of different releases, since a bg-mcp outlives an upgrade and starts the
// supervisor that is installed now. A supervisor serves only its own protocol.

namespace bg {

/// Raised whenever an assignment changes its meaning, or gains one.
inline constexpr int kProtocol = 4;

/// How far a durable task had come under its earlier supervisors.
struct History {
  int attempts = 0;
  int64_t revision = 0;
  std::optional<int64_t> startTime;
  std::optional<int64_t> notBefore;
  int64_t bytesUnsaved = 0;
  int restartsAsked = 0;
};

struct Assignment {
  enum class Role {
    Launch,
    Revive,    ///< The row exists, and is the supervisor's own once the admission has come.
    Hook,      ///< The task is lost. Its completion script is to run once the socket closes.
    AlertHook  ///< Its alerts go to its script, until the socket closes.
  };

  std::string id;
  std::string home;
  Surroundings surroundings;  ///< At a launch the environment is inherited, and so left out.
  Recipe recipe;
  int protocol = 0;
  bool mayWait = false;
  bool durable = false;
  Role role = Role::Launch;
  History history;
  bool inputFollows = false;  ///< The launcher's own input comes next, as a descriptor.

  static void fields(auto& self, auto& field) {
    field("protocol", self.protocol);
    field("task", self.id);
    field("home", self.home);
    field("may-wait", self.mayWait);
    field("kept", self.durable);
    field("role", self.role);
    field("attempts", self.history.attempts);
    field("revision", self.history.revision);
    field("started", self.history.startTime);
    field("not-before", self.history.notBefore);
    field("unsaved", self.history.bytesUnsaved);
    field("restarts", self.history.restartsAsked);
    field("input-follows", self.inputFollows);
    Surroundings::fields(self.surroundings, field);
    Recipe::fields(self.recipe, field);
  }
};

struct SetupReport {
  std::optional<std::string> error;
  bool idTaken = false;
  SupervisorIdentity identity;  ///< The supervisor reads it while the launcher opens the database.
  Placement placement;
  bool startsAtOnce = false;

  static void fields(auto& self, auto& field) {
    field("error", self.error);
    field("taken", self.idTaken);
    field("boot", self.identity.bootId);
    field("namespace", self.identity.pidNamespace);
    field("supervisor", self.identity.pid);
    field("ticks", self.identity.startTicks);
    field("session", self.identity.sessionMark);
    field("pid", self.placement.pid);
    field("pipe", self.placement.outputPipe);
    field("enforcer", self.placement.memoryEnforcer);
    field("starts", self.startsAtOnce);
  }
};

/// The launcher's answer to a SetupReport.
struct LaunchOrder {
  bool forks = false;  ///< It asks for an attempt with `lease`, and the admission is still to come.
  Lease lease;
  Admission admission;

  static void fields(auto& self, auto& field) {
    field("fork", self.forks);
    field("slot", self.lease.slot);
    field("slot-env", self.lease.variable);
    field("port", self.lease.port);
    Admission::fields(self.admission, field);
  }
};

/// One end of the socket. A peer that has gone is no error: it reads as end of file. After any
/// other fault this end is closed, so that neither side waits for the other.
class Handoff {
 public:
  Handoff() = default;
  explicit Handoff(Fd socket) : socket_(std::move(socket)) {}

  template <typename Message>
  void send(const Message& message) {
    sendFrame(encodeFields(message));
  }

  template <typename Message>
  std::optional<Message> receive() {
    const std::optional<std::string> frame = receiveFrame();
    if (!frame) return std::nullopt;
    return decodeFields<Message>(*frame);
  }

  void sendDescriptor(int descriptor);
  /// Throws SystemError.
  Fd receiveDescriptor();

  /// Waits until the peer has sent something, and leaves that unread. False at end of file.
  bool awaitAnswer();

  /// Sends a byte without blocking, and closes this end if the peer has gone.
  void ring();

  /// Waits for at least one byte and discards all that have come. False at end of file.
  bool awaitRing();

  /// The errno of such a fault in a message; 0 if there was none.
  [[nodiscard]] int fault() const { return fault_; }

  [[nodiscard]] int descriptor() const { return socket_.get(); }
  void close() { socket_.close(); }

 private:
  void sendFrame(const std::string& payload);
  std::optional<std::string> receiveFrame();
  bool receiveExactly(void* destination, size_t size);
  void noteFault();

  Fd socket_;
  int fault_ = 0;
};

}  // namespace bg
