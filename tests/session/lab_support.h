// What the tests of the live lab share.
#pragma once

#include <QTest>
#include <algorithm>
#include <bit>

#include "core/experiment/experiment_file.h"
#include "core/lab/edits.h"
#include "ui/session/lab.h"

namespace pinnscope {

// Generous, since the sanitizers slow everything down.
inline constexpr int patience = 240'000;

// The opening example on few points, which keeps its behaviour at a tenth of the work.
inline Experiment quick_example(std::vector<std::string> overrides = {}) {
  overrides.insert(overrides.begin(), {"points.grid=[100]", "points.test=100"});
  return with_overrides(opening_example(), overrides);
}

[[nodiscard]] inline bool settles(const Lab& lab) {
  return QTest::qWaitFor([&lab] { return lab.settled(); }, patience);
}

[[nodiscard]] inline bool runs_to(Lab& lab, std::int64_t step) {
  lab.set_speed(unlimited_speed);
  lab.run_to(step);
  return settles(lab);
}

// The very same bits, which takes in NaN.
inline bool identical(const History& first, const History& second) {
  const auto same_spread = [](const Spread& a, const Spread& b) {
    using Bits = std::array<std::uint64_t, 4>;
    return std::bit_cast<Bits>(a) == std::bit_cast<Bits>(b);
  };
  const auto same_readings = [&](const auto& a, const auto& b) {
    return std::ranges::equal(a, b, same_spread);
  };
  return std::ranges::equal(first.samples(), second.samples(),
                            [&](const Sample& a, const Sample& b) {
                              return a.step == b.step && a.step_size == b.step_size &&
                                     std::ranges::equal(a.methods, b.methods, same_readings);
                            });
}

inline const Panel& panel_in(const Figure& figure, const std::string& id) {
  const auto found = std::ranges::find(figure.panels, id, &Panel::id);
  if (found == figure.panels.end()) throw std::out_of_range("no panel " + id);
  return *found;
}

inline const Series& series_in(const Panel& panel, const std::string& label) {
  const auto found = std::ranges::find(panel.series, label, &Series::label);
  if (found == panel.series.end()) throw std::out_of_range("no series " + label);
  return *found;
}

}  // namespace pinnscope
