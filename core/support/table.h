// Reads a table of numbers as people, spreadsheets, NumPy, pandas and COMSOL save it.
// docs/experiments.md has the rules.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pinnscope {

// The columns to take. A table without a header has to have just these, in this order.
struct WantedColumns {
  std::vector<std::string> coordinates, values;  // with neither, every column is taken

  bool some_coordinates = false;  // any of them may be missing
  bool some_values = false;       // likewise; without a header, the last ones
  bool others = false;            // the remaining columns follow, under their own names
  bool gaps = false;              // an empty cell is NaN, except in a coordinate

  [[nodiscard]] std::vector<std::string> all() const;
  [[nodiscard]] bool needs(const std::string& name) const;
};

struct NumberTable {
  std::vector<std::string> header;  // a name is empty where the file gives none
  std::vector<double> values;       // row after row
};

// Text, .npy or .npz, told apart by their first bytes. Throws InputError, naming `name`.
[[nodiscard]] NumberTable parse_table(std::string_view bytes, const std::string& name,
                                      const WantedColumns& wanted = {});

// The positions of the names that are `wanted` in its letter case, or if there is none, in any.
[[nodiscard]] std::vector<std::size_t> matches(std::span<const std::string> names,
                                               const std::string& wanted);

}  // namespace pinnscope
