// What a study gives, and its CSV and JSON forms.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "core/experiment/experiment.h"
#include "core/figure/figure.h"

namespace pinnscope {

using Cell = std::variant<double, std::string>;  // NaN is an empty cell

// A cell for people to read: text as it is, and a number to four digits.
[[nodiscard]] std::string display(const Cell& cell);

struct Table {
  std::string name;  // its key in JSON, and its file's name
  std::string title;
  std::vector<std::string> columns;
  std::vector<std::vector<Cell>> rows;
  bool detail = false;  // long raw data: for files, and left out of a printed report
};

enum class Finding : std::uint8_t { holds, fails, inconclusive };

// "holds", "does not hold", "inconclusive"
[[nodiscard]] const std::string& name(Finding finding);

// A finding of the papers, or a prediction of the theory, beside what this run measured.
struct Claim {
  std::string statement;  // "SGD is stable over a narrower range of step sizes than GD"
  std::string setting;    // "Poisson in 1D, low, full nudge"
  std::string reported;   // by the paper, or predicted
  std::string measured;   // with its uncertainty
  Finding verdict = Finding::inconclusive;
  std::string remark;  // what else a reader needs to know; may be empty
};

struct SummaryEntry {
  std::string key;  // dotted, such as "critical_step.gd"; JSON nests it
  double value = 0;
};

struct StudyResult {
  std::string title;
  bool complete = false;  // if not, it shows the units that are done, and has no claims
  std::size_t units_done = 0, units = 0;
  std::vector<SummaryEntry> summary;
  std::vector<Table> tables;
  std::vector<Claim> claims;
  std::vector<Figure> figures;       // one, except for a study made of others; no panel id repeats
  std::vector<std::string> notices;  // such as that an assumption fails on this experiment

  // By panel id: the experiment behind the point (x, y), in the units of the panel's axes. It is
  // that of the nearest cell, and is quick enough for the window's thread.
  std::map<std::string, std::function<Experiment(double x, double y)>> experiment_at;

  // By a claim's statement: whose it is, as in "the paper" or "linear stability theory".
  std::map<std::string, std::string> claimants;

  // Writes the tables, and the units from which the result opens again. Throws InputError if the
  // directory holds another study.
  std::function<void(const StudyResult&, const std::filesystem::path&)> store;

  [[nodiscard]] std::string claimant(const Claim& claim) const;  // empty if it is not known
  [[nodiscard]] double value(const std::string& key) const;      // from the summary; NaN if absent
  [[nodiscard]] const Table* table(const std::string& name) const;  // or null
};

// The claims as one more table, named "claims".
[[nodiscard]] Table claims_table(const std::vector<Claim>& claims);

inline constexpr int study_result_format = 1;

[[nodiscard]] std::string to_csv(const Table& table);
[[nodiscard]] std::string to_json(const StudyResult& result);

// Writes summary.json, claims.csv and NAME.csv for each table. Creates the directory.
void write_result(const StudyResult& result, const std::filesystem::path& directory);

}  // namespace pinnscope
