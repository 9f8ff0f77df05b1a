#include "runtime/output/warning_log.hpp"

#include <spdlog/details/null_mutex.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "store/base/file.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

/// spdlog's own file sinks leak their descriptor across exec, and rotate as if no other process
/// wrote to the file.
class SharedFileSink : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
 public:
  explicit SharedFileSink(std::string path) : path_(std::move(path)) {}

 protected:
  void sink_it_(const spdlog::details::log_msg& message) override {
    constexpr off_t kRotationBytes = off_t{512} * 1024;
    const Fd file = tryOpen(path_, O_WRONLY | O_CREAT | O_APPEND);
    if (!file) return;
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    writeFully(file.get(), {line.data(), line.size()});

    // Sized by path under the lock, so that a writer who comes second sees the new, small file.
    struct stat facts {};
    if (flock(file.get(), LOCK_EX | LOCK_NB) == 0 && stat(path_.c_str(), &facts) == 0 &&
        facts.st_size > kRotationBytes) {
      std::rename(path_.c_str(), (path_ + ".1").c_str());
      tryOpen(path_, O_WRONLY | O_CREAT);
    }
  }

  void flush_() override {}

 private:
  std::string path_;
};

}  // namespace

void logWarning(const Home& home, std::string_view id, std::string_view message) {
  spdlog::logger logger(std::string(id), std::make_shared<SharedFileSink>(home.log()));
  logger.set_pattern("%Y-%m-%dT%H:%M:%S.%e%z %n [%P] %v");
  const std::string line = visible(message);
  logger.log(spdlog::level::warn, spdlog::string_view_t(line.data(), line.size()));
}

}  // namespace bg
