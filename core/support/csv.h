// Reads a table of numbers as people and spreadsheets save it.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pinnscope {

struct NumberTable {
  std::vector<std::string> header;  // empty if the file has none
  std::size_t columns = 0;
  std::vector<double> values;  // row after row
};

// Takes commas, semicolons, tabs or spaces between cells, a decimal comma beside semicolons or
// tabs, and skips blank lines, comments and title rows. Throws InputError with the line.
// `wanted`, in lower case, picks and orders columns by their header; the others may hold anything.
[[nodiscard]] NumberTable parse_csv(std::string_view text, const std::string& name,
                                    std::span<const std::string> wanted = {});

}  // namespace pinnscope
