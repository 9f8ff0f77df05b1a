#include "store/base/spelling.hpp"

#include <numeric>

#include "store/base/format.hpp"
#include "store/base/text.hpp"

namespace bg {
namespace {

/// How many bytes must be added, dropped, replaced or swapped with their neighbour.
size_t editDistance(std::string_view left, std::string_view right) {
  std::vector<size_t> row(right.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  std::vector<size_t> above = row;
  std::vector<size_t> twoAbove = row;
  for (size_t i = 1; i <= left.size(); ++i) {
    twoAbove.swap(above);
    above.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= right.size(); ++j) {
      const size_t replaced = above[j - 1] + (left[i - 1] == right[j - 1] ? 0 : 1);
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, replaced});
      if (i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1]) {
        row[j] = std::min(row[j], twoAbove[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string didYouMean(std::string_view typed, const std::vector<std::string>& candidates) {
  constexpr size_t kLongestCompared = 64;
  if (typed.size() > kLongestCompared) return "";
  const std::string word = caseFolded(typed);
  const size_t letters = word.size() - std::min(word.find_first_not_of('-'), word.size());
  const size_t allowed = std::min<size_t>(letters / 3, 2);
  const std::string* nearest = nullptr;
  size_t fewest = allowed + 1;
  for (const std::string& candidate : candidates) {
    if (candidate == typed || candidate.size() > kLongestCompared) continue;
    const std::string other = caseFolded(candidate);
    const size_t edits = std::min(editDistance(word, other),
                                  letters >= 3 && other.starts_with(word) ? allowed : fewest);
    if (edits >= fewest) continue;
    fewest = edits;
    nearest = &candidate;
  }
  return nearest == nullptr ? "" : formatted(". Did you mean {}?", visible(*nearest));
}

}  // namespace bg
