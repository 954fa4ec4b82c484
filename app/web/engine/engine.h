// The page's side of the lab: a request goes in, and all that has changed comes out.
// app/web/page/protocol.ts describes both.
#pragma once

#include <nlohmann/json.hpp>

#include "app/web/engine/figure_drawing.h"
#include "app/web/engine/slots.h"
#include "core/lab/drawing/step_track.h"

namespace pinnscope::web {

class Engine {
 public:
  using Json = nlohmann::json;

  // `widths` are those of the characters from the space to the tilde in ems, plain and then bold.
  Engine(const std::string& content, std::vector<double> widths);

  // Never throws: a failure is a notice in the reply.
  [[nodiscard]] Json answer(const Json& request);
  // The numbers that the last reply's drawings point into.
  [[nodiscard]] const std::vector<double>& marks() const { return marks_; }

  // Computes for about this long, and says when there will be more to do.
  Strand::Time work(std::chrono::milliseconds slice);

  [[nodiscard]] const PageLab& lab() const { return *lab_; }

 private:
  struct Screen {
    bool dark = false, touch = false;
    double scale = 1, slider_width = 0, plots_width = 0, plots_height = 0;
    bool operator==(const Screen&) const = default;
  };

  void obey(const Json& command);
  void obey_waiting();
  void use_control(const std::string& name, const std::string& value);
  void move_slider(const Json& command);
  void move_start(const Json& command);

  [[nodiscard]] drawing::Styling styling() const;
  [[nodiscard]] drawing::Sheet sheet(const drawing::Styling& styling) const;
  [[nodiscard]] drawing::Sheet slider_sheet() const;
  [[nodiscard]] Json encoded(const drawing::Sheet& sheet, double width, double height);
  void tell_slots();
  void tell_slider(bool redraw);
  void tell_plots();
  void tell_link();
  void tell_picture(const std::string& format);

  std::vector<double> widths_;
  std::unique_ptr<PageLab> lab_;
  Screen screen_;
  std::vector<Json> waiting_;  // commands that came before the first run

  drawing::StepTrack track_;
  bool dragging_ = false;
  DrawnFigure figure_;
  std::optional<DrawnFigure::Handle> held_;

  Json reply_;
  std::vector<double> marks_;
  std::map<std::string, Json> told_;  // each slot, as the page has it
  Strand::Time link_told_;
  std::string place_;  // of the last link; empty if the page has just followed one
};

}  // namespace pinnscope::web
