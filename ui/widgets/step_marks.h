// What the step size slider says of each method: its limits, and the ranges between them.
#pragma once

#include <QString>
#include <vector>

#include "core/experiment/method.h"

namespace pinnscope {

struct Scene;

struct StepMarks {
  struct Limit {
    QString name;
    double step_size = 0;
    std::size_t lane = 0;
    bool operator==(const Limit&) const = default;
  };
  struct Range {
    enum class Look : std::uint8_t { plain, good, caution, bad };
    double from = 0, to = 0;  // 0 and infinity stand for the ends of the scale
    Look look = Look::plain;
    QString word;
    bool operator==(const Range&) const = default;
  };
  struct Lane {
    Method method = Method::gd;
    QString kind;  // after its name: whether its colours come from a limit, or from trying
    std::vector<Range> ranges;
    bool operator==(const Lane&) const = default;
  };

  std::vector<Limit> limits;
  std::vector<Lane> lanes;
  std::vector<double> in_range;  // the scale reaches these too, so that it holds still among them
  bool binding = true;           // false where the limits move with the run, and so get no lens
  QString caption;               // the step that the lanes are of
  bool operator==(const StepMarks&) const = default;
};

// With the limits ascending. A lane that the scene does not have yet says so.
[[nodiscard]] StepMarks marks_of(const Scene& scene);
// The same for an export, which waits for the lanes.
[[nodiscard]] StepMarks finished_marks_of(const Scene& scene);

}  // namespace pinnscope
