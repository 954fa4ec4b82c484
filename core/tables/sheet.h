// What the readers of each kind of table share: finding the wanted columns among a file's.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "core/support/error.h"
#include "core/tables/table.h"

namespace pinnscope {

struct TableRequest {
  const std::string& file;
  const WantedColumns& wanted;
  const TableLayout& layout;

  [[noreturn]] void refuse(const std::string& message, int line = 0) const;
  // The experiment's words for this file with a key, such as `decimal = ","`.
  [[nodiscard]] std::string with(std::string_view key) const;
  void check_size(double rows, std::size_t columns) const;
};

// "u (m/s) @ t=0.1, k=2" is the name u at the time 0.1, with the parameters "k=2".
struct Heading {
  explicit Heading(std::string_view text);

  std::string name, parameters;
  std::optional<double> time;
};

// Where each column of the result is in the file.
struct ChosenColumns {
  std::vector<std::string> names;
  // By name: one column, or one for each of `times`, or none for the time itself.
  std::vector<std::vector<std::size_t>> columns;
  std::vector<double> times;
  std::vector<std::string> notes;
};

// `headings` are all empty where there is no header.
[[nodiscard]] ChosenColumns select_columns(const TableRequest& request,
                                           std::span<const std::string> headings,
                                           const std::function<bool(std::size_t)>& has_numbers);

// Drops the optional columns, and if asked the rows, that have no value, and refuses a table with
// nothing left.
void drop_empty_parts(const TableRequest& request, NumberTable& table);

// The first few of `texts`, each cut short and in quotes.
[[nodiscard]] std::string excerpts(std::span<const std::string> texts);

[[nodiscard]] NumberTable read_text_table(std::string_view bytes, const TableRequest& request);
[[nodiscard]] NumberTable read_array_table(std::string_view bytes, const TableRequest& request);

}  // namespace pinnscope
