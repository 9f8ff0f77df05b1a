#include "cmd/top/item_tail.hpp"

#include "runtime/process/descriptors.hpp"

namespace bg {

OutputFile ItemTail::open() {
  source_.read(*this, OutputReader::Reach::Settled);
  return OutputFile::adopt(memoryFile(kept_), std::ssize(kept_));
}

void ItemTail::write(const std::string& /*id*/, std::string_view bytes) {
  constexpr size_t kLeastKept = size_t{1} << 20;
  kept_ += bytes;
  if (kept_.size() > 2 * kLeastKept) kept_.erase(0, kept_.size() - kLeastKept);
}

}  // namespace bg
