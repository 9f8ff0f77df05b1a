#include "runtime/slurm/node_reports.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "runtime/process/brief_run.hpp"
#include "runtime/slurm/node_script.hpp"
#include "store/base/error.hpp"
#include "store/base/strings.hpp"

namespace bg {
namespace {

constexpr size_t kLongestFrame = 1024;
constexpr Millis kNodeReportPatience = 10min;

std::string fromBase64(std::string_view text) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  size_t bits = 0;
  unsigned count = 0;
  for (const char digit : text.substr(0, text.find('='))) {
    bits = bits << 6U | (kDigits.find(digit) & 63U);
    count += 6;
    if (count < 8) continue;
    count -= 8;
    bytes += static_cast<char>(bits >> count);
  }
  return bytes;
}

std::pair<std::string_view, std::string_view> firstWordAndRest(std::string_view text) {
  const size_t space = std::min(text.find(' '), text.size());
  return {text.substr(0, space), text.substr(std::min(space + 1, text.size()))};
}

std::string resultPathIn(const Environment& environment) {
  constexpr std::string_view kName = "BG_RESULT_FILE=";
  for (const std::string& entry : environment.entries()) {
    if (entry.starts_with(kName)) return entry.substr(kName.size());
  }
  return {};
}

/// `words` are each ended by NUL.
void runBgReport(std::string_view words, const Environment& environment,
                 const std::string& errors) {
  ChildPlan plan{.argv = {siblingExecutable("bg-report")}, .environment = environment};
  for (size_t end = 0; (end = words.find('\0')) != std::string_view::npos;
       words.remove_prefix(end + 1)) {
    plan.argv.emplace_back(words.substr(0, end));
  }
  const BriefRun run(plan, kNodeReportPatience);
  const std::string said = run.succeeded() || !run.output().empty()
                               ? run.output()
                               : "bg-report: " + run.failure() + '\n';
  if (!said.empty()) writeFully(openFile(errors, O_WRONLY | O_NOCTTY).get(), said);
}

}  // namespace

NodeReports::NodeReports(const ChildPlan& command)
    : environment_(command.environment), errors_(fcntl(command.errors, F_DUPFD_CLOEXEC, 0)) {}

std::string NodeReports::sift(std::string_view piece, bool last) {
  const std::string& mark = frameMark();
  std::string_view rest = unsifted_.append(piece);
  std::string others;
  while (!rest.empty()) {
    const size_t start = std::min(rest.find(mark.front()), rest.size());
    others += rest.substr(0, start);
    rest.remove_prefix(start);
    if (rest.empty()) break;
    const bool marked = rest.starts_with(mark);
    const size_t end = marked ? rest.substr(0, kLongestFrame).find('\n') : std::string_view::npos;
    if (end != std::string_view::npos) {
      const auto frame = firstWordAndRest(rest.substr(mark.size(), end - mark.size()));
      takeFrame(frame.first, frame.second);
      rest.remove_prefix(end + 1);
    } else if (!last && rest.size() < kLongestFrame && (marked || mark.starts_with(rest))) {
      break;
    } else {
      others += rest.front();
      rest.remove_prefix(1);
    }
  }
  unsifted_ = std::string(rest);
  return others;
}

void NodeReports::takeFrame(std::string_view kind, std::string_view rest) {
  if (kind == "words") {
    const auto part = firstWordAndRest(rest);
    unfinished_[std::string(part.first)] += fromBase64(part.second);
  } else if (kind == "report") {
    report(std::move(unfinished_[std::string(rest)]));
    unfinished_.erase(std::string(rest));
  } else if (kind == "signaled") {
    signaled_ = true;
  } else if (resultError_.empty()) {
    try {
      takeResult(kind, rest);
    } catch (const Error& error) {
      resultError_ = error.what();
    }
  }
}

void NodeReports::takeResult(std::string_view kind, std::string_view rest) {
  if (kind == "bytes") {
    const std::string bytes = fromBase64(rest);
    resultOwed_ -= std::ssize(bytes);
    return writeAll(result_.get(), bytes, "$BG_RESULT_FILE");
  }
  // A file that cannot be a result gets a likeness here, which is refused for the same cause.
  const std::string path = resultPathIn(environment_);
  if (kind == "irregular") {
    if (mkdir(path.c_str(), 0700) != 0) throw SystemError("create", path);
    return;
  }
  const int64_t size = toInteger(trimmed(rest)).value_or(-1);
  result_ = openFile(path, O_WRONLY | O_CREAT | O_TRUNC);
  if (kind == "result") {
    resultOwed_ = size;
  } else if (ftruncate(result_.get(), size) != 0) {
    throw SystemError("write", path);
  }
}

void NodeReports::report(std::string words) {
  if (!allowed_) return kept_.push_back(std::move(words));
  // By name, since a call has none of our descriptors.
  const std::string errors = formatted("/proc/{}/fd/{}", getpid(), errors_.get());
  calls_.add({.work = [this, errors, sent = std::move(words)] {
    runBgReport(sent, environment_, errors);
    return std::string();
  }});
}

void NodeReports::allow() {
  allowed_ = true;
  for (std::string& words : std::exchange(kept_, {})) report(std::move(words));
}

void NodeReports::close() {
  kept_.clear();
  calls_.cancel();
  errors_.close();
}

std::string NodeReports::resultFault() const {
  return resultError_.empty() && resultOwed_ != 0 ? "it did not arrive whole" : resultError_;
}

}  // namespace bg
