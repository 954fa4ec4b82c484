// The step size slider, for the window, slides, animations and the browser.
#pragma once

#include "core/lab/drawing/sheet.h"
#include "core/lab/drawing/step_scale.h"
#include "core/lab/step_marks.h"

namespace pinnscope::drawing {

// The limits are marked, and each method that has one has a coloured lane.
struct StepTrack {
  static constexpr int notches = 200;  // that the keys step through

  double step_size = 0.001;
  StepMarks marks;
  StepScale scale{{}, {0.001}};
  double width = 400;
  bool colours_hidden = false;  // it is left to a student to say which ranges are stable
  bool for_touch = false;       // thick lanes, and each limit's number under its name

  // To the marks and the step size.
  void rescale();
  // Rescales only if it has to, and keeps the scale under a hand that `holds` the handle.
  void show(double size, StepMarks shown, bool holds);

  [[nodiscard]] int notch() const;
  [[nodiscard]] double at_notch(int notch) const;
  // The next limit upwards or downwards.
  [[nodiscard]] std::optional<double> limit_beyond(bool upwards) const;

  // The sheet gives the size of the letters.
  [[nodiscard]] double height(const Sheet& sheet) const;
  [[nodiscard]] Point point_of(const Sheet& sheet, double value) const;
  // A round number, or a limit that is near.
  [[nodiscard]] double dragged_to(const Sheet& sheet, double x) const;
  [[nodiscard]] std::optional<double> limit_named_at(const Sheet& sheet, Point point) const;
  void draw(Sheet& sheet, bool focused = false) const;

 private:
  struct Label {
    std::string words, number;  // the number is empty unless it has a line of its own
    Font font;
    Box box{};
  };
  [[nodiscard]] Box lanes(const Sheet& sheet) const;
  [[nodiscard]] std::vector<Label> labels(const Sheet& sheet) const;  // one for each limit
  void draw_lanes(Sheet& sheet) const;
  void draw_word(Sheet& sheet, const Box& part, const std::string& word) const;
  void draw_limits(Sheet& sheet) const;
  void draw_ticks(Sheet& sheet) const;
};

}  // namespace pinnscope::drawing
