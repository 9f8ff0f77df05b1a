// Builds on: store_base
#include "tests/fuzz/target.hpp"

#include <cstdio>
#include <cstdlib>
#include <map>

#include "store/base/file.hpp"
#include "store/base/text.hpp"

namespace bg::fuzz {
namespace {

struct Entry {
  Target::Check check;
  std::vector<std::string> seeds;
};

std::map<std::string, Entry>& entries() {
  static std::map<std::string, Entry> all;
  return all;
}

Target::Check chosen = nullptr;

}  // namespace

Target::Target(const std::string& name, Check check, std::vector<std::string> seeds) {
  entries()[name] = {check, std::move(seeds)};
}

void require(bool holds, std::string_view property) {
  if (holds) return;
  std::fputs(formatted("It is not true that {}\n", property).c_str(), stderr);
  std::abort();
}

bool isHarmless(std::string_view text, std::string_view allowed) {
  bool harmless = true;
  forEachCharacter(text, [&](const Character& character) {
    if (character.codePoint >= 0 && !character.isControl()) return;
    harmless = harmless && allowed.find(character.bytes) != std::string_view::npos;
  });
  return harmless;
}

std::string takeLine(std::string& text) {
  std::string line = text.substr(0, text.find('\n'));
  text.erase(0, line.size() + 1);
  return line;
}

/// Chooses the target $BG_FUZZ_TARGET, and writes its seeds into the folder $BG_FUZZ_CORPUS if that
/// is set. Without a target it lists them all.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const char* name = std::getenv("BG_FUZZ_TARGET");
  const auto found = entries().find(name != nullptr ? name : "");
  if (found == entries().end()) {
    if (name != nullptr) std::puts(formatted("There is no target '{}'. There are:", name).c_str());
    for (const auto& entry : entries()) std::puts(entry.first.c_str());
    std::exit(name != nullptr ? 2 : 0);
  }
  chosen = found->second.check;
  if (const char* corpus = std::getenv("BG_FUZZ_CORPUS")) {
    int number = 0;
    for (const std::string& seed : found->second.seeds) {
      const std::string path = formatted("{}/seed-{}", corpus, ++number);
      writeAll(openFile(path, O_WRONLY | O_CREAT | O_TRUNC).get(), seed, path);
    }
  }
  return 0;
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  chosen({data, size});
  return 0;
}

}  // namespace bg::fuzz
