#include "cmd/views/json_logs.hpp"

#include <nlohmann/json.hpp>

#include "cmd/cli/console.hpp"
#include "cmd/views/json.hpp"
#include "cmd/views/output_filters.hpp"
#include "runtime/output/excerpt_text.hpp"

namespace bg {
namespace {

/// Prints output as the inside of a JSON string.
class JsonStringPrinter : public OutputSink {
 public:
  void write(const std::string& /*id*/, std::string_view bytes) override {
    held_ += bytes;
    // A character that starts in the last three bytes may not be whole.
    size_t whole = held_.size();
    for (size_t back = 1; back <= std::min<size_t>(3, held_.size()); ++back) {
      if (static_cast<unsigned char>(held_[held_.size() - back]) < 0xC0) continue;
      whole -= back;
      break;
    }
    printHeld(whole);
  }
  void skipped(const std::string& /*id*/, int64_t /*count*/) override {}
  void ended(const std::string& /*id*/) override { printHeld(held_.size()); }

 private:
  void printHeld(size_t count) {
    const std::string quoted = jsonText(held_.substr(0, count));
    print(std::string_view(quoted).substr(1, quoted.size() - 2));
    held_.erase(0, count);
  }

  std::string held_;
};

int64_t plainSizeOf(const OutputFile& output, const Excerpt& excerpt) {
  PlainText plain;
  int64_t size = 0;
  output.stream(excerpt.from, excerpt.to, [&](std::string_view bytes) {
    size += std::ssize(plain.feed(bytes));
    return true;
  });
  return size + std::ssize(plain.finish());
}

/// Plain text can be longer than its bytes, and it is the text that `limit` is for.
Excerpt fittingExcerpt(const OutputFile& output, ExcerptRequest request, int64_t limit) {
  for (request.maxBytes = limit;;) {
    const Excerpt excerpt = selectExcerpt(output, request);
    if (!request.plain || plainSizeOf(output, excerpt) <= limit) return excerpt;
    request.maxBytes = (excerpt.to - excerpt.from) / 2;
  }
}

}  // namespace

Excerpt printLogsJson(const Home& home, const OutputFile& output, const Task& task,
                      ExcerptRequest request, bool timestamps) {
  constexpr int64_t kMostInMemory = int64_t{4} << 20;
  const int64_t limit = request.maxBytes.value_or(kDefaultJsonLogBytes);
  if (limit <= kMostInMemory && !timestamps) {
    request.maxBytes = limit;
    const auto [excerpt, text] = readExcerpt(output, request, task.running());
    printLine(jsonText(excerptJson(task, excerpt, text)));
    return excerpt;
  }
  Excerpt excerpt = fittingExcerpt(output, request, limit);
  keepCharactersWhole(output, excerpt, task.running());

  // The last such key is the excerpt's, and inside a string its quotes would be escaped.
  constexpr std::string_view kOpening = R"("text":")";
  const std::string frame = jsonText(excerptJson(task, excerpt, ""));
  const size_t inside = frame.rfind(kOpening) + kOpening.size();
  print(frame.substr(0, inside));
  JsonStringPrinter text;
  const OutputFilters filters(text, request.plain, timestamps);
  OutputSink& sink = filters.first();
  streamTimed(home, task.id, output, {excerpt.from, excerpt.to}, sink, [&](std::string_view bytes) {
    sink.write(task.id, bytes);
    return true;
  });
  sink.ended(task.id);
  printLine(frame.substr(inside));
  return excerpt;
}

}  // namespace bg
