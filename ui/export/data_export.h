// A figure's numbers as CSV, with a matplotlib script that draws them again.
#pragma once

#include <filesystem>
#include <string>

#include "core/figure/figure.h"
#include "core/files/companion_file.h"

namespace pinnscope {

// One row per point or map cell: panel,series,label,x,y,low,high,value.
[[nodiscard]] std::string figure_csv(const Figure& figure);

// The script reads the file `csv_name` from its own folder.
[[nodiscard]] std::string figure_script(const Figure& figure, const std::string& csv_name);

// Writes the CSV, and beside it the script: run.csv gets run_plot.py.
CompanionFile save_figure_data(const Figure& figure, const std::filesystem::path& csv);

}  // namespace pinnscope
