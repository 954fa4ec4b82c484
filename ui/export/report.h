// A PDF of several A4 pages, with text, tables and figures.
#pragma once

#include <string>
#include <vector>

#include "core/figure/figure.h"

namespace pinnscope {

struct ReportTable {
  std::string heading;
  std::string lead;  // a line under the heading; may be empty
  std::vector<std::string> columns;
  std::vector<std::vector<std::string>> rows;
};

// All text is plain. A cell may have line breaks.
struct Report {
  std::string title;
  std::vector<std::string> paragraphs;
  std::vector<ReportTable> tables;
  std::vector<Figure> figures;
  std::vector<ReportTable> appendix;  // after the figures
};

[[nodiscard]] std::string report_bytes(const Report& report);

}  // namespace pinnscope
