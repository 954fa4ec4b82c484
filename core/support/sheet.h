// A file's columns before any is picked: what the readers of each kind of table give.
#pragma once

#include <optional>

#include "core/support/error.h"
#include "core/support/table.h"

namespace pinnscope {

struct Column {
  std::string name;                // as in the file; empty if it has none
  std::vector<double> values;      // NaN where a cell holds no number
  std::optional<Diagnostic> flaw;  // the first such cell, which matters if the column is wanted
  std::optional<Diagnostic> gap;   // the first empty cell, which is no flaw
};

using Sheet = std::vector<Column>;

// What is wanted helps to tell a header from a title, and the axes of a grid from its values.
[[nodiscard]] Sheet read_text_sheet(std::string_view text, const std::string& name,
                                    const WantedColumns& wanted);
[[nodiscard]] Sheet read_npy_sheet(std::string_view bytes, const std::string& name);
[[nodiscard]] Sheet read_npz_sheet(std::string_view bytes, const std::string& name,
                                   const WantedColumns& wanted);

// "u (m/s) @ t=0.1" is the name u at the time 0.1.
struct Heading {
  explicit Heading(std::string_view text);

  std::string name;
  std::optional<double> time;
};

}  // namespace pinnscope
