// Runs a study with no window, and writes its figure or report.
#pragma once

#include "core/support/parallel.h"
#include "ui/export/figure_export.h"

namespace pinnscope {

// A built-in name or a path, with overrides as --set takes them. A PDF of a study with several
// figures, such as `paper`, is a report with the claims. Throws InputError, for a bad path before
// any work.
void export_study(const std::string& name_or_path, std::span<const std::string> overrides,
                  const std::filesystem::path& file, const ExportOptions& options = {},
                  const Progress& progress = {});

}  // namespace pinnscope
