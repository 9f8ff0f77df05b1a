#pragma once

#include <map>
#include <string>

#include "store/base/clock.hpp"
#include "tests/support/catch.hpp"

namespace bg::test {

struct Result {
  int code = -1;
  std::string out;
  std::string err;
};

/// $BG_TEST_STRIDE, by default 1. A test of thousands of like cases tries only every so many.
size_t testStride();

/// A scratch folder with a store of its own, where bash scripts use the real executables.
///
/// Scripts get a clean environment, the functions of prelude.sh and the programs in support/bin.
/// They are `strict`: a command that fails unexpectedly, or a deadline that passes, fails the test.
/// Destruction kills every process that was started from here, each by its pid and start time.
class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  /// Only the last command may fail, so the code is its own. It should be a simple command or a
  /// pipeline: within a list, a loop or a function, bash would overlook every failure.
  Result sh(const std::string& script, Millis patience = 4min);

  /// The script's stdout without the final newline. Fails the test unless it exits 0.
  std::string out(const std::string& script, Millis patience = 4min);

  /// As sh, and returns the stderr. Fails the test unless the last command exits with `code`.
  std::string err(int code, const std::string& script);

  int code(const std::string& script) { return sh(script).code; }

  /// Runs `bg-run <arguments>`, and returns the id, which later scripts have as $<variable>.
  std::string start(const std::string& variable, const std::string& arguments);

  /// As start, and then waits for the end as an onlooker, which delivers nothing.
  std::string finish(const std::string& variable, const std::string& arguments);

  void set(const std::string& variable, const std::string& value) { variables_[variable] = value; }

  /// The scripts' working directory. $BG_HOME is beside it, and does not exist at first.
  [[nodiscard]] std::string work() const { return root_ + "/work"; }
  [[nodiscard]] std::string home() const { return root_ + "/store"; }

  /// Whether scripts can mount file systems, inside `unshare -rm`.
  bool canMount() { return code("unshare -rm mount -t tmpfs none .") == 0; }

  /// Whether the executables under test were built with the sanitizers.
  bool sanitized() { return code("grep -q __asan_init $BIN/bg-run") == 0; }

 private:
  Result run(const std::string& script, Millis patience);
  void killEverything() const;

  std::string root_;
  std::map<std::string, std::string> variables_;
};

}  // namespace bg::test
