#pragma once

#include <random>
#include <string>
#include <vector>

namespace bg::test {

/// Strings made of what breaks quoting and escaping, and of any other byte but NUL.
inline std::vector<std::string> awkwardTexts(size_t count) {
  const std::vector<std::string> pieces{"'",
                                        "\"",
                                        "\\",
                                        "$x",
                                        "`",
                                        "\n",
                                        "\r",
                                        " ",
                                        "=",
                                        "<",
                                        "&",
                                        "]]>",
                                        "~",
                                        "!",
                                        "*",
                                        "é",
                                        "日",
                                        "\U0001F600",
                                        "\u009B",
                                        "\u202E",
                                        "\xEF\xBF\xBF",
                                        "\xED\xA0\x80",
                                        "\xC0\x80",
                                        "a",
                                        "7"};
  std::mt19937 random(3);
  std::vector<std::string> texts(count);
  for (std::string& text : texts) {
    for (auto length = random() % 8; length > 0; --length) {
      text += random() % 4 == 0 ? std::string(1, static_cast<char>(1 + random() % 255))
                                : pieces[random() % pieces.size()];
    }
  }
  return texts;
}

}  // namespace bg::test
