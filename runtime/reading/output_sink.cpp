#include "runtime/reading/output_sink.hpp"

#include "runtime/output/marks.hpp"

namespace bg {

void streamTimed(const Home& home, const std::string& id, const OutputFile& output,
                 OutputRange range, OutputSink& sink,
                 const std::function<bool(std::string_view)>& write) {
  if (!sink.wantsTimes()) return output.stream(range.from, range.to, write);
  bool wanted = true;
  MarkReader(home.times(id))
      .forEachPiece(range.from, range.to, [&](int64_t time, int64_t from, int64_t to) {
        if (!wanted) return;
        sink.came(id, time);
        output.stream(from, to, [&](std::string_view bytes) { return wanted = write(bytes); });
      });
}

}  // namespace bg
