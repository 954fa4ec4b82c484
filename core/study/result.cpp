#include "core/study/result.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/files/files.h"
#include "core/files/outputs.h"
#include "core/study/statistics.h"
#include "core/study/unit_store.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

using Json = nlohmann::ordered_json;

Json rows_of(const Table& table) {
  Json rows = Json::array();
  for (const auto& cells : table.rows) {
    Json& row = rows.emplace_back(Json::object());
    for (std::size_t i = 0; i < cells.size(); ++i) {
      std::visit([&](const auto& value) { row[table.columns[i]] = value; }, cells[i]);
    }
  }
  return rows;
}

Json nested(const std::vector<SummaryEntry>& summary) {
  Json root = Json::object();
  for (const auto& [key, value] : summary) {
    Json* place = &root;
    for (std::size_t from = 0; from <= key.size();) {
      const std::size_t to = std::min(key.find('.', from), key.size());
      place = &(*place)[key.substr(from, to - from)];
      from = to + 1;
    }
    *place = value;
  }
  return root;
}

}  // namespace

std::string display(const Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell)) return *text;
  const double value = std::get<double>(cell);
  if (std::isnan(value)) return "–";
  if (std::isinf(value)) return value > 0 ? "∞" : "−∞";
  if (value == std::round(value) && std::abs(value) < 1e9) return fmt::format("{:.0f}", value);
  return fmt::format("{:.4g}", value);
}

const std::string& name(Finding finding) {
  static const std::array<std::string, 3> names{"holds", "does not hold", "inconclusive"};
  return names[static_cast<std::size_t>(finding)];
}

double StudyResult::value(const std::string& key) const {
  const auto entry = std::ranges::find(summary, key, &SummaryEntry::key);
  return entry == summary.end() ? not_a_number : entry->value;
}

std::string StudyResult::claimant(const Claim& claim) const {
  const auto found = claimants.find(claim.statement);
  return found == claimants.end() ? "" : found->second;
}

const Table* StudyResult::table(const std::string& name) const {
  const auto found = std::ranges::find(tables, name, &Table::name);
  return found == tables.end() ? nullptr : &*found;
}

Table claims_table(const std::vector<Claim>& claims) {
  Table table{.name = "claims",
              .title = "Claims",
              .columns = {"claim", "setting", "reported", "measured", "verdict", "remark"}};
  for (const Claim& claim : claims) {
    table.rows.push_back({claim.statement, claim.setting, claim.reported, claim.measured,
                          name(claim.verdict), claim.remark});
  }
  return table;
}

std::string to_csv(const Table& table) {
  std::string csv;
  for (const std::string& column : table.columns)
    csv += csv_text(column) + (&column == &table.columns.back() ? '\n' : ',');
  for (const auto& row : table.rows) {
    for (const Cell& cell : row) {
      const auto* text = std::get_if<std::string>(&cell);
      csv += text != nullptr ? csv_text(*text) : csv_number(std::get<double>(cell));
      csv += &cell == &row.back() ? '\n' : ',';
    }
  }
  return csv;
}

std::string to_json(const StudyResult& result) {
  Json tables = Json::object();
  for (const Table& table : result.tables) tables[table.name] = rows_of(table);
  const Json json{{"format", study_result_format},
                  {"title", result.title},
                  {"complete", result.complete},
                  {"units_done", result.units_done},
                  {"units", result.units},
                  {"notices", result.notices},
                  {"summary", nested(result.summary)},
                  {"claims", rows_of(claims_table(result.claims))},
                  {"tables", std::move(tables)}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

void write_result(const StudyResult& result, const std::filesystem::path& directory) {
  make_directory(directory);
  Attempts attempt;
  for (const Table& table : result.tables)
    attempt([&] { write_file(directory / (table.name + ".csv"), to_csv(table)); });
  attempt([&] { write_file(directory / "claims.csv", to_csv(claims_table(result.claims))); });
  attempt.finish();
  write_file(directory / "summary.json", to_json(result));  // last, so that it vouches for the rest
}

}  // namespace pinnscope
