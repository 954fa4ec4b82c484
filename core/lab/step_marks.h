// What the step size slider says of each method: its limits, and the ranges between them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/experiment/method.h"

namespace pinnscope {

struct Scene;

enum class Tone : std::uint8_t { neutral, good, caution, bad };

struct StepMarks {
  struct Limit {
    std::string name;
    double step_size = 0;
    std::vector<std::size_t> lanes;  // that it divides
    bool operator==(const Limit&) const = default;
  };
  struct Range {
    double from = 0, to = 0;  // 0 and infinity stand for the ends of the scale
    Tone tone = Tone::neutral;
    std::string word;
    bool operator==(const Range&) const = default;
  };
  struct Lane {
    Method method = Method::gd;
    std::string kind;  // after its name: whether its colours come from a limit, or from trying
    std::vector<Range> ranges;
    bool operator==(const Lane&) const = default;
  };

  std::vector<Limit> limits;  // ascending; those within 1% of each other are one
  std::vector<Lane> lanes;
  std::vector<double> in_range;  // the scale reaches these too, so that it holds still among them
  bool binding = true;           // false where the limits move with the run, and so get no lens
  std::string caption;           // the step that the lanes are of

  // Of the first lane, under this step size.
  [[nodiscard]] Tone tone_at(double step_size) const;
  bool operator==(const StepMarks&) const = default;
};

// With the lane of one method, or else of all. A lane that the scene does not have yet says so.
[[nodiscard]] StepMarks marks_of(const Scene& scene, std::optional<Method> only = {});
// The same for an export, which waits for the lanes.
[[nodiscard]] StepMarks finished_marks_of(const Scene& scene);

// What "GD's limit" means wherever this scene is shown: the slider's mark, or without one 2/λ at
// the start.
struct GdLimit {
  double step_size = 0;  // NaN if it is not known
  std::string name;      // "GD's limit", and when it holds
};
[[nodiscard]] GdLimit gd_limit_of(const Scene& scene);

}  // namespace pinnscope
