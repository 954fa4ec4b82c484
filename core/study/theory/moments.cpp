// The largest |θ|² of SGD over a fixed time, as the step size shrinks.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/study/theory/theory_plan.h"

namespace pinnscope {
namespace {

struct MomentsOptions {
  double time;
  NumberRange sizes;
  std::size_t count;
};

// The cells are the step sizes, and then gradient flow. The one field is the largest |θ|².
class Moments final : public TheoryPlan {
 public:
  Moments(const Setup& setup, const MomentsOptions& options)
      : TheoryPlan(setup),
        time_(options.time),
        sizes_(log_spaced(options.sizes.least, options.sizes.greatest, options.count)) {
    if (const double limit = 2 / setup_.mode().sharpness; limit > 0 && sizes_.back() > limit) {
      notices_.push_back(fmt::format(
          "Step sizes above {:.3g} are past GD's limit at the start, where no bound is to be "
          "expected. Lower study.greatest_step_size.",
          limit));
    }
    if (!training().start.random() && setup_.at_minimizer()) {
      notices_.emplace_back(
          "The start is a minimizer, so the parameters have little reason to move.");
    }
  }

  [[nodiscard]] Extent extent() const override { return {members(), sizes_.size() + 1, 1}; }

  [[nodiscard]] Unit compute(int member, std::size_t cell) const override {
    const Vector start = setup_.start(member);
    double largest = start.squaredNorm();
    const auto visit = [&](const Vector& parameters) {
      const double square = parameters.squaredNorm();
      largest = std::isnan(square) ? infinity : std::max(largest, square);
    };
    if (cell == sizes_.size()) {
      const double length = std::min(sizes_.back(), 0.2 / std::abs(setup_.mode().sharpness));
      visit(Landscape(objective(), settings_at(length))
                .flow(start, time_, steps_in(time_, length), visit));
      return {largest};
    }
    Trial trial(setup_, Method::sgd, settings_at(sizes_[cell]), start,
                member * static_cast<int>(sizes_.size()) + static_cast<int>(cell));
    const std::int64_t steps = steps_in(time_, sizes_[cell]);
    while (trial.step() < steps && trial.advance()) visit(trial.parameters());
    return {trial.diverged() ? infinity : largest};
  }

  [[nodiscard]] StudyResult report(const Units& units) const override {
    const Estimate flow = mean_of(units.of(sizes_.size(), 0));
    Series absolute = series_of(Method::sgd, Shape::points), relative = absolute;
    std::vector<Series> curves = single_starts(units);
    Table table{.name = "moments",
                .title = "The mean of the largest |θ|², and its ratio to gradient flow's",
                .columns = {"step_size", "steps", "mean", "standard_error", "ratio", "ratio_error"},
                .detail = true};
    Estimate worst{.value = -infinity};
    for (std::size_t cell = 0; cell < sizes_.size(); ++cell) {
      const Estimate mean = mean_of(units.of(cell, 0)), ratio = paired(units, cell, sizes_.size());
      add_point(absolute, sizes_[cell], mean.value);
      add_point(relative, sizes_[cell], ratio.plus(-1).times(100));
      table.rows.push_back({sizes_[cell], static_cast<double>(steps_in(time_, sizes_[cell])),
                            mean.value, mean.error, ratio.value, ratio.error});
      if (ratio.value > worst.value) worst = ratio;
    }
    if (worst.value == infinity) worst = {infinity, infinity, infinity};  // a run diverged
    const Estimate growth = paired(units, 0, sizes_.size() - 1);

    curves.push_back(std::move(absolute));
    Axis sizes = log_axis("step size η");
    sizes.link = "step size";
    const Panel left{.id = "moments",
                     .title = "Largest squared norm",
                     .x = sizes,
                     .y = {.label = "max |θ|²"},
                     .series = std::move(curves),
                     .markers = {horizontal(flow.value, "gradient flow")}};
    const Panel right{.id = "against-flow",
                      .title = "Against gradient flow",
                      .x = sizes,
                      .y = {.label = "excess of max |θ|², in %"},
                      .series = {std::move(relative)},
                      .markers = {horizontal(0, "gradient flow")}};
    return {.summary = {{"gradient_flow", flow.value},
                        {"largest_ratio_to_flow", worst.value},
                        {"smallest_over_largest_step", growth.value}},
            .tables = {std::move(table)},
            .claims =
                {{.statement =
                      "The largest |θ|² stays within 10% above gradient flow's at every step size",
                  .reported = "bounded uniformly in η (Assumption 3)",
                  .measured = "the highest ratio is " + worst.text(),
                  .verdict = lies_within(worst, 0, 1.1),
                  .remark =
                      "A finite range of step sizes can support the assumption, but not prove it."},
                 {.statement =
                      "The largest |θ|² is over 1% higher at the smallest step than at the largest",
                  .reported = "it tends to grow as η shrinks (section E)",
                  .measured = "a ratio of " + growth.text(),
                  .verdict = exceeds(growth, 1.01)}},
            .figures = {{.caption = fmt::format(
                             "The largest |θ|² of SGD up to time {:.3g}, as a mean over {} starts, "
                             "which every step size shares. The excess compares each run with "
                             "gradient flow from its own start, and has its 95% interval.",
                             time_, members()),
                         .panels = {left, right}}}};
  }

 private:
  [[nodiscard]] std::vector<Series> single_starts(const Units& units) const {
    std::vector<Series> curves(std::min<std::size_t>(members(), 20),
                               {.label = "single starts", .style = Style::guide()});
    for (std::size_t member = 0; member < curves.size(); ++member) {
      for (std::size_t cell = 0; cell < sizes_.size(); ++cell) {
        if (const Unit& unit = units.at(member, cell); !unit.empty()) {
          add_point(curves[member], sizes_[cell], unit[0]);
        }
      }
    }
    return curves;
  }

  // The mean ratio of two cells, member by member.
  [[nodiscard]] static Estimate paired(const Units& units, std::size_t above, std::size_t below) {
    std::vector<double> ratios;
    for (std::size_t member = 0; member < units.members(); ++member) {
      const Unit &first = units.at(member, above), &second = units.at(member, below);
      if (!first.empty() && !second.empty()) ratios.push_back(first[0] / second[0]);
    }
    return mean_of(ratios);
  }

  double time_;
  std::vector<double> sizes_;
};

}  // namespace

Prepare read_moments(Keys& keys) {
  keys.uses({"start", "members", "batch", "nudge", "nudged"});
  return preparing<Moments>(MomentsOptions{
      .time = keys.number({"time", "Time", "T; a run has T/η steps."}, 1, {1e-12, 1e6}),
      .sizes = keys.range({"step_size", "step size", "An end of the range."}, {1e-5, 1e-3},
                          {1e-12, 1e6}),
      .count = keys.count({"step_count", "Step sizes", "How many, spaced geometrically."}, 40,
                          {2, 1000})});
}

}  // namespace pinnscope
