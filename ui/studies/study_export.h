// Runs a study with no window, and writes its figure or report.
#pragma once

#include "core/lab/lab_files.h"
#include "core/support/parallel.h"
#include "ui/export/figure_export.h"

namespace pinnscope {

class Study;

struct StudyResult;
struct Table;

// In four columns, with the setting under the claim and the remark under the measurement.
[[nodiscard]] Table claims_for_reading(const StudyResult& result);

// "Of 4 claims by the paper, 3 hold and 1 does not hold."
[[nodiscard]] std::string tally(const StudyResult& result);

// A PDF with the description, the claims, the figures and the shorter tables.
[[nodiscard]] std::string study_report(const Study& study, const StudyResult& result);

// A CSV has the data of the figure. A PDF of a study with several
// figures, such as `paper`, is a report with the claims. Throws InputError, for a bad path before
// any work. `progress` is called from one thread at a time, but from any.
void export_study(const StudyToOpen& opened, const std::filesystem::path& file,
                  const ExportOptions& options = {}, const Progress& progress = {});

}  // namespace pinnscope
