// Shares a sheet out among a figure's panels, for a wide screen or a phone.
#pragma once

#include "core/lab/drawing/sheet.h"

namespace pinnscope::web {

struct DrawnFigure {
  struct Handle {
    std::string panel;
    drawing::Area area;
    drawing::Point place;
  };
  double height = 0;  // more than was offered, where the plots would be too low to read
  std::vector<Handle> handles;
};

// The title and the caption are drawn unless the sheet is live.
DrawnFigure draw_figure(drawing::Sheet& sheet, Figure figure, double width, double height);

}  // namespace pinnscope::web
