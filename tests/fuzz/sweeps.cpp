// Builds on: runtime_sweep
#include <algorithm>

#include "runtime/process/descriptors.hpp"
#include "runtime/sweep/grid.hpp"
#include "runtime/sweep/parameter_names.hpp"
#include "runtime/sweep/table.hpp"
#include "store/base/strings.hpp"
#include "store/base/text.hpp"
#include "store/model/item.hpp"
#include "tests/fuzz/target.hpp"

namespace bg::fuzz {
namespace {

/// The names first.
std::optional<std::vector<Row>> rowsOfTable(const std::string& text,
                                            const std::vector<std::string>& wanted) {
  return accepted([&] {
    const ListTable table = openTable(textOfFile(memoryFile(text), "a file"), wanted);
    std::vector<Row> rows{table.names};
    while (std::optional<Row> row = table.rows()) rows.push_back(std::move(*row));
    return rows;
  });
}

std::string savedTable(const std::vector<Row>& rows, const char* delimiter) {
  std::string text;
  for (const Row& row : rows) {
    std::vector<std::string> cells;
    for (const std::string& cell : row) {
      std::string& quoted = cells.emplace_back("\"");
      for (const char byte : cell) quoted.append(byte == '"' ? 2 : 1, byte);
      quoted += '"';
    }
    text += joined(cells, delimiter) + "\r\n";
  }
  return text;
}

void checkTable(const std::string& text) {
  auto rows = rowsOfTable(text, {"b"});
  if (!rows) return;
  Row& names = rows->front();
  for (const Row& row : *rows) {
    require(row.size() == names.size(), "a row has a cell for each name");
    for (const std::string& cell : row) require(validUtf8(cell) == cell, "a cell fits in JSON");
  }
  for (const std::string& name : names)
    require(!name.empty() && std::ranges::count(names, name) == 1, "names tell columns apart");

  // Names that no cell has, so that only the cells are tried.
  if (text.find("name_") != std::string::npos) return;
  for (size_t index = 0; index < names.size(); ++index) names[index] = formatted("name_{}", index);
  for (const char* delimiter : {",", ";", "\t"}) {
    require(rowsOfTable("\xEF\xBB\xBFTitle\r\n\r\n" + savedTable(*rows, delimiter), names) == rows,
            "a table reads the same however it is saved");
  }
}

void checkGrid(const std::string& text) {
  const auto grid = accepted([&] { return ParameterGrid(text); });
  if (!grid) return;
  require(grid->size() >= 1 && grid->size() <= kMostItems, "a grid keeps to the limit");
  require(parameterVariable(grid->name()).size() > kParameterPrefix.size(), "it has a variable");
  for (const int64_t index : {int64_t{0}, grid->size() / 2, grid->size() - 1}) {
    const std::string value = grid->at(index);
    const ParameterGrid again("x=a," + gridValueText(value));
    require(again.size() == 2 && again.at(1) == value, "a value reads back as it is written");
  }
}

const Target kTables("tables", checkTable,
                     {"a,B\n1,\"x\n\"\"y\"\n", "My title;;\r\n\r\n;a;b\r\n;0,5;\r\n", "sep=|\na|b\n1|2",
                      "b\n\n1,5\n", "a, b\n1, \"2\"\n"});

const Target kGrids("grids", checkGrid, {"lr=0.1, 0.01", "n=-05..10..3,7", R"(x="a,b","",../c)"});

}  // namespace
}  // namespace bg::fuzz
