// A file that is written beside the one that the user named, such as run_plot.py beside run.csv.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace pinnscope {

struct CompanionFile {
  std::filesystem::path path;
  std::string note;  // why it has not got its usual name; empty if it has
};

// Writes `named`, and then its companion, whose name has `ending` in place of the extension. Nobody
// asked for an older companion to be replaced, so that happens only if it is still as pinnscope
// wrote it. Otherwise the new one gets a number: run_plot_2.py. Throws as write_file does.
CompanionFile write_with_companion(const std::filesystem::path& named, std::string_view content,
                                   std::string_view ending, std::string_view companion);

}  // namespace pinnscope
