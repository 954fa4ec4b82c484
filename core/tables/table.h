// Reads a table of numbers as people, spreadsheets, NumPy, pandas, R and COMSOL save it.
// docs/tables.md has the rules.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/support/limits.h"

namespace pinnscope {

// The columns to take. A table without a header has just these, in this order.
struct WantedColumns {
  std::vector<std::string> coordinates, values;  // with neither, every column is taken
  std::vector<std::string> mentioned;            // taken too, where a column has just that name

  bool some_coordinates = false;  // any of them may be missing
  bool some_values = false;       // likewise; without a header, the last ones
  bool any_name = false;          // the one value may be the only other column of numbers
  bool others = false;            // the remaining columns of numbers follow, under their own names
  bool gaps = false;              // an empty cell is NaN, except in a coordinate
  bool only_measured = false;     // rows with nothing but coordinates are left out
  std::size_t most_rows = limits::table_rows;

  [[nodiscard]] std::vector<std::string> all() const;  // the coordinates and the values
  [[nodiscard]] bool is_coordinate(const std::string& name) const;
};

// What the user says about a file. Whatever is left empty has to be plain from the file itself.
struct TableLayout {
  struct Column {
    std::string heading;       // or an array, or a part of one as in "y[:, 0]"
    std::size_t position = 0;  // from 1, in place of the heading
  };
  std::map<std::string, Column> columns;  // by wanted name
  std::size_t width = 0;                  // if `columns` speaks for all columns, their number
  std::vector<std::string> order;         // the coordinate along each axis of an array
  char separator = 0, decimal = 0;
  int first_line = 0, last_line = 0;  // of the rows
};

struct NumberTable {
  std::vector<std::string> header;  // a name is empty where the file gives none
  std::vector<double> values;       // row after row
  std::vector<std::string> notes;   // what was left out or assumed; each reads on from the file
};

// Text, .npy or .npz, told apart by their first bytes. Throws InputError, naming `name`.
[[nodiscard]] NumberTable parse_table(std::string_view bytes, const std::string& name,
                                      const WantedColumns& wanted = {},
                                      const TableLayout& layout = {});

}  // namespace pinnscope
