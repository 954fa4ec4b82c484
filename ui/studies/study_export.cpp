// The command line and the Studies page write the same report.
#include "ui/studies/study_export.h"

#include <fmt/format.h>

#include <fmt/ranges.h>
#include <algorithm>

#include "core/files/files.h"
#include "core/files/outputs.h"
#include "core/study/study.h"
#include "core/support/text.h"
#include "ui/export/data_export.h"
#include "ui/export/report.h"

namespace pinnscope {
namespace {

ReportTable printed(const Table& table) {
  ReportTable result{.heading = table.title, .columns = table.columns};
  for (std::string& column : result.columns) std::ranges::replace(column, '_', ' ');
  for (const std::vector<Cell>& row : table.rows) {
    auto& cells = result.rows.emplace_back();
    for (const Cell& cell : row) cells.push_back(display(cell));
  }
  return result;
}

std::string stacked(const std::string& first, const std::string& second) {
  return second.empty() ? first : first + '\n' + second;
}

// A table for each claim, with a row for each setting in which it was tested.
std::vector<ReportTable> printed(const StudyResult& result) {
  std::vector<ReportTable> tables;
  for (const Claim& claim : result.claims) {
    if (tables.empty() || tables.back().heading != claim.statement) {
      tables.push_back({.heading = claim.statement,
                        .lead = "By " + result.claimant(claim) + ": " + claim.reported,
                        .columns = {"Setting", "Measured", "Verdict"}});
    }
    std::string setting = claim.setting;
    // On two lines it leaves the width to the measurement.
    if (const std::size_t comma = setting.rfind(", "); comma != std::string::npos)
      setting[comma + 1] = '\n';
    tables.back().rows.push_back(
        {setting, stacked(claim.measured, claim.remark), name(claim.verdict)});
  }
  return tables;
}

}  // namespace

Table claims_for_reading(const StudyResult& result) {
  Table table{.title = "Claims", .columns = {"Claim", "Whose", "Measured here", "Verdict"}};
  for (const Claim& claim : result.claims) {
    table.rows.push_back(
        {stacked(claim.statement, claim.setting.empty() ? "" : "(" + claim.setting + ")"),
         stacked("By " + result.claimant(claim) + ":", claim.reported),
         stacked(claim.measured, claim.remark), name(claim.verdict)});
  }
  return table;
}

std::string tally(const StudyResult& result) {
  std::map<std::string, std::vector<Finding>> verdicts;
  for (const Claim& claim : result.claims)
    verdicts[result.claimant(claim)].push_back(claim.verdict);
  std::vector<std::string> sentences;
  for (const auto& entry : verdicts) {
    const std::vector<Finding>& own = entry.second;
    std::vector<std::string> counts;
    const auto count = [&](Finding finding, const char* one, const char* several) {
      const auto found = std::ranges::count(own, finding);
      if (found > 0) counts.push_back(fmt::format("{} {}", found, found == 1 ? one : several));
    };
    count(Finding::holds, "holds", "hold");
    count(Finding::fails, "does not hold", "do not hold");
    count(Finding::inconclusive, "is inconclusive", "are inconclusive");
    sentences.push_back(fmt::format("Of {} claim{} by {}, {}.", own.size(),
                                    own.size() == 1 ? "" : "s", entry.first, listed(counts)));
  }
  return fmt::to_string(fmt::join(sentences, " "));
}

std::string study_report(const Study& study, const StudyResult& result) {
  Report report{
      .title = result.title, .paragraphs = {study.description()}, .figures = result.figures};
  if (!result.complete) {
    report.paragraphs.push_back(fmt::format("It was stopped after {} of its {} units of work.",
                                            result.units_done, result.units));
  }
  report.paragraphs.insert(report.paragraphs.end(), result.notices.begin(), result.notices.end());
  if (!result.claims.empty()) {
    report.paragraphs.push_back(tally(result));
    report.tables = printed(result);
  }
  for (const Table& table : result.tables) {
    if (!table.detail) report.appendix.push_back(printed(table));
  }
  return report_bytes(report);
}

void export_study(const StudyToOpen& opened, const std::filesystem::path& file,
                  const ExportOptions& options, const Progress& progress) {
  const Study study(opened.source, opened.overrides);
  const bool data = lowered(file.extension().string()) == ".csv";
  const bool several = study.figure_count() > 1;
  if ((data || format_of(file) != ImageFormat::pdf) && several) {
    throw InputError(file.string(),
                     fmt::format("{} has {} figures, which need a report; name a .pdf",
                                 study.name(), study.figure_count()));
  }
  check_outputs({&file, 1}, study.input_files());
  check_options(options);

  StudyOptions watching{.progress =
                            [&](const StudyProgress& now) {
                              if (progress) progress(now.share);
                            },
                        .stored = opened.stored};
  if (!several && !options.panels.empty()) {
    // The first partial result comes before the work, and already shows a panel's wrong name.
    watching.partial = [&](const StudyResult& so_far) {
      static_cast<void>(chosen_part(so_far.figures.at(0), options));
    };
  }
  const StudyResult result = study.run(watching);
  if (!result.complete) throw Cancelled();
  if (several) {
    write_file(file, study_report(study, result));
  } else if (data) {
    static_cast<void>(save_figure_data(chosen_part(result.figures.at(0), options), file));
  } else {
    ExportOptions with_recipe = options;
    with_recipe.recipe = study.to_toml();
    save_figure(result.figures.at(0), file, with_recipe);
  }
}

}  // namespace pinnscope
