#include "runtime/terminal/screen/style.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "runtime/terminal/screen/sequence_splitter.hpp"
#include "store/base/format.hpp"
#include "store/base/strings.hpp"

namespace bg {
namespace {

constexpr int kBold = 1;
constexpr int kDim = 2;
constexpr int kUnderline = 4;
constexpr int kBlink = 5;
constexpr int kLastAttribute = 9;

constexpr int kIndexedForm = 5;
constexpr int kDirectForm = 2;

/// From what follows a 38 or a 48. The colon form may have a colour space before red.
std::optional<CellColour> extendedColour(std::span<const int> numbers) {
  const auto fits = [](int number) { return number <= 255; };
  if (numbers.size() < 2 || !std::ranges::all_of(numbers, fits)) return std::nullopt;
  if (numbers[0] == kIndexedForm)
    return {{CellColour::Kind::Indexed, static_cast<uint32_t>(numbers[1])}};
  if (numbers[0] != kDirectForm || numbers.size() < 4) return std::nullopt;
  const std::span<const int> rgb = numbers.subspan(numbers.size() > 4 ? 2 : 1);
  return {{CellColour::Kind::Direct, static_cast<uint32_t>(rgb[0] << 16 | rgb[1] << 8 | rgb[2])}};
}

/// `base` is 30 for the foreground and 40 for the background.
void followColour(CellColour& colour, int base, std::span<const int> numbers) {
  const int code = numbers[0] - base;
  if (code >= 0 && code < 8) colour = {CellColour::Kind::Indexed, static_cast<uint32_t>(code)};
  if (code >= 60 && code < 68)
    colour = {CellColour::Kind::Indexed, static_cast<uint32_t>(code - 52)};
  if (code == 8) colour = extendedColour(numbers.subspan(1)).value_or(colour);
  if (code == 9) colour = {};
}

void followAttribute(uint16_t& attributes, std::span<const int> numbers) {
  const auto turn = [&](int bit, bool on) {
    attributes = static_cast<uint16_t>(on ? attributes | 1 << bit : attributes & ~(1 << bit));
  };
  const int code = numbers[0];
  if (code == kUnderline || code == 21) {
    turn(kUnderline, numbers.size() == 1 || numbers[1] != 0);
  } else if (code <= kLastAttribute) {
    turn(code == 6 ? kBlink : code, true);
  } else if (code > 21 && code <= 20 + kLastAttribute) {
    turn(code - 20, false);
    if (code - 20 == kDim) turn(kBold, false);
  }
}

std::string colourCode(const CellColour& colour, uint32_t base) {
  const uint32_t value = colour.value;
  if (colour.kind == CellColour::Kind::Default) return "";
  if (colour.kind == CellColour::Kind::Direct) {
    return formatted(";{};2;{};{};{}", base + 8, value >> 16, value >> 8 & 255, value & 255);
  }
  if (value >= 16) return formatted(";{};5;{}", base + 8, value);
  return formatted(";{}", base + (value < 8 ? value : value - 8 + 60));
}

}  // namespace

void Style::apply(std::string_view parameters) {
  const std::string terminated = std::string(parameters) + ';';
  const std::vector<std::string_view> groups = split(terminated, ';');
  for (size_t next = 0; next < groups.size();) {
    std::vector<int> numbers = numbersIn(groups[next++], ':');
    const auto take = [&](int count) {
      for (; count > 0 && next < groups.size(); --count) {
        numbers.push_back(numbersIn(groups[next++], ':').front());
      }
    };
    // 58 is the colour of the underline, which is passed over.
    if (numbers.size() == 1 && (numbers[0] == 38 || numbers[0] == 48 || numbers[0] == 58)) {
      take(1);
      take(numbers.back() == kDirectForm ? 3 : numbers.back() == kIndexedForm ? 1 : 0);
    }
    if (numbers[0] == 0) {
      *this = {};
      continue;
    }
    followAttribute(attributes, numbers);
    followColour(foreground, 30, numbers);
    followColour(background, 40, numbers);
  }
}

std::string Style::sequence() const {
  std::string text = "\033[0";
  for (int bit = 1; bit <= kLastAttribute; ++bit) {
    if ((attributes >> bit & 1) != 0) text += formatted(";{}", bit);
  }
  return text + colourCode(foreground, 30) + colourCode(background, 40) + 'm';
}

}  // namespace bg
