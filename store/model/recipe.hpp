#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>
#include "store/base/fields.hpp"

namespace bg {

enum class Restart { Never, OnFailure, Always };

/// How far a task must have come for another to start. The strictest is first.
enum class Until { Completed, Ready, Ended };

struct Need {
  std::string task;
  Until until = Until::Completed;

  bool operator==(const Need&) const = default;
};

/// What a launch asked for, byte for byte: all that a supervisor or a rerun needs. It is stored, so
/// it holds nothing that came from the environment, and its keys never change.
struct Recipe {
  static constexpr int64_t kDefaultMaxOutput = int64_t{1} << 30;
  static constexpr int kUnlimitedRetries = INT32_MAX;
  static constexpr int kAnyPort = 0;

  // What `input` holds in place of a path.
  static constexpr const char* kStoredInput = "-";  ///< The copy that is kept in the store.
  static constexpr const char* kPipedInput = "|";   ///< The pipe that its launcher was given.

  std::vector<std::string> argv;
  bool hidesScript = false;  ///< `argv` is SHELL -c SCRIPT, and ps is not to show the script.
  std::string cwd;
  std::vector<std::string> env;       ///< KEY=VALUE, on top of the caller's environment.
  bool expandsEnv = false;            ///< In the values of `env`, each attempt fills in ${NAME}.
  std::vector<std::string> envFiles;  ///< Absolute paths. A later file wins.
  std::optional<std::string> projectFile;  ///< The file from which bg-up has started it.
  std::optional<std::string> name;
  std::optional<std::string> description;
  std::optional<std::string> owner;
  bool agent = false;
  std::optional<Millis> timeout;
  std::optional<Millis> idleTimeout;
  std::optional<int64_t> memory;  ///< In bytes, for all processes of an attempt.
  Millis grace = 3s;
  bool limitOutput = true;
  int64_t maxOutput = kDefaultMaxOutput;
  bool rotate = true;
  bool rotateAsked = false;  ///< Rotation is no mere default, and so outlasts a new size.
  bool persist = false;
  bool durable = false;  ///< As asked for. Its queue can make it so too.
  bool notify = true;
  bool trigger = true;
  std::optional<std::string> onComplete;
  std::optional<std::string> onFailure;  ///< In place of that, for a task that has failed.
  std::optional<std::string> queue;
  int64_t priority = 0;
  std::vector<Need> needs;
  Millis delay = 0ms;
  std::optional<int64_t> at;         ///< By the wall clock, in place of a delay.
  std::optional<std::string> every;  ///< Its schedule.
  std::optional<std::string> timeZone;
  bool notifyAsked =
      false;  ///< The notification is no mere default, so every run of a schedule has one.
  int retries = 0;
  Millis retryDelay = 0ms;
  std::optional<std::string> key;
  std::optional<std::string> input;  ///< An absolute path, kStoredInput or kPipedInput.
  bool pty = false;
  bool slurm = false;
  std::vector<std::string> slurmArguments;
  bool split = false;        ///< The output says which of its bytes are stderr's.
  bool timestamps = false;   ///< The output says when each line came.
  bool interactive = false;  ///< Its input stays open.

  Restart restart = Restart::Never;
  std::optional<std::string> readyLine;  ///< A regular expression.
  std::optional<std::string> readyScript;
  std::optional<Millis> readyTimeout;
  std::optional<int> stopSignal;
  std::optional<std::string> stopScript;
  bool stopsMainFirst = false;
  std::optional<int> port;     ///< The one that it would like, or kAnyPort.
  bool mayIgnorePort = false;  ///< Its port is no more than an offer, and no sign of readiness.
  std::vector<std::string> watched;  ///< Absolute paths.

  std::vector<std::string> alertLines;  ///< Regular expressions.
  std::optional<Millis> alertSilence;
  bool alertRestart = false;
  std::optional<std::string> onAlert;

  bool batch = false;            ///< `argv` is a pattern, run once for each item.
  bool itemIsParameter = false;  ///< `argv` is a shell and its script, whose $1 is the item.
  std::optional<std::string> placeholder;  ///< If set, nothing else in `argv` stands for the item.
  bool listHasColumns = false;
  bool listIsNulEnded = false;
  bool gridsOnly = false;                 ///< It has no list.
  std::vector<std::string> grids;         ///< NAME=A,B,...
  std::optional<std::string> listScript;  ///< Prints the list, when the batch starts.
  std::vector<std::string> parameters;    ///< The names of its columns and grids, in order.
  bool failFast = false;
  std::optional<int64_t> jobs;     ///< Of a batch's items, if it was given.
  std::vector<std::string> slots;  ///< Of a batch's items; numbers if there are none.
  std::optional<std::string> slotVariable;
  int64_t weight = 1;  ///< How many slots the task takes, or each item of a batch.

  /// The name of the option that makes it a batch.
  [[nodiscard]] std::string_view batchOption() const {
    return listScript ? "each-from" : gridsOnly ? "grid" : "each";
  }

  /// A batch's output is data, and so has no cap that was not asked for.
  [[nodiscard]] std::optional<int64_t> outputCap() const {
    const bool byDefault = rotate && !rotateAsked && maxOutput == kDefaultMaxOutput;
    return limitOutput && !(batch && byDefault) ? std::optional(maxOutput) : std::nullopt;
  }

  /// Whether its user chose to lose old output. A stored recipe may show that only by its size.
  [[nodiscard]] bool rotatesByChoice() const {
    return rotateAsked || (rotate && maxOutput != kDefaultMaxOutput);
  }

  /// Whether a durable task may go on once its supervisor has died. `attempts` are those that have
  /// begun, less the ones that bg-restart ended.
  [[nodiscard]] bool goesOnAfter(int attempts) const {
    return batch || isService() || attempts <= retries;
  }

  /// Whether an attempt may be followed by another that is no retry.
  [[nodiscard]] bool isService() const { return restart != Restart::Never || !watched.empty(); }

  [[nodiscard]] bool readyByPort() const {
    return port && !mayIgnorePort && !readyLine && !readyScript;
  }
  [[nodiscard]] bool tellsReadiness() const { return readyLine || readyScript || readyByPort(); }

  /// The tasks that it needs in one way.
  [[nodiscard]] std::vector<std::string> needed(Until until) const;

  // By the keys of task_options.cpp.
  static void fields(const Recipe& self, FieldWriter& field);
  static void fields(Recipe& self, const FieldReader& field);
};

}  // namespace bg
