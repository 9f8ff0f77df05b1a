#pragma once

#include <functional>
#include <string>
#include <vector>

namespace bg::bench {

using Words = std::vector<std::string>;

/// Starts a whole process, by path or from PATH, with its stdout on `output` and its stderr
/// discarded.
int spawn(const Words& command, int output = -1);

/// Waits for a process and throws unless it exits 0. Returns its peak memory in KiB.
long reap(int pid);

inline long run(const Words& command) {
  return reap(spawn(command));
}

/// A command's stdout, without surrounding white space.
std::string capture(const Words& command);

inline std::string shell(const std::string& script) {
  return capture({"bash", "-ec", script});
}

double millisOf(const std::function<void()>& work);
double median(std::vector<double> samples);

/// Lets the background work of the last sample end, so that it is not charged to the next.
void settle();

/// Waits until a process is blocked.
void awaitSleep(int pid);

/// The proportional set size in KiB.
double pssOf(int pid);

struct Contender {
  std::string name;
  std::function<double()> sample;
};

/// Samples the contenders in turn, `rounds` times, and prints each one's median, and the ratio of
/// the first to each of the others.
void race(const std::string& title, int rounds, const std::vector<Contender>& contenders,
          const std::string& unit = "ms");

void report(const std::string& title, const std::string& result);

/// Scratch state for bg and its peers, with their servers running. One exists at a time.
class Arena {
 public:
  Arena();
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  [[nodiscard]] std::string path(const std::string& name) const { return root_ + '/' + name; }

  /// Makes bg use the store `name` from now on.
  void useStore(const std::string& name) const;

  [[nodiscard]] bool hasPueue() const { return pueued_ > 0; }

 private:
  std::string root_;
  int pueued_ = -1;
};

bool installed(const std::string& program);

}  // namespace bg::bench
