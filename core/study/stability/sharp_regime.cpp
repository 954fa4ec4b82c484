// GD against SGD at a sharp minimizer, with a step just past GD's limit.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/study/stability/solutions.h"
#include "core/study/stability/stability_plan.h"

namespace pinnscope {
namespace {

struct SharpRegimeOptions {
  bool sharp;
  double excess;
};

constexpr std::array methods{Method::gd, Method::sgd};

// A cell is a method. A unit has these fields, then the loss at each sampled step, and then θ.
class SharpRegime final : public StabilityPlan {
  enum Field : std::uint8_t { left, peak, first_loss };

 public:
  SharpRegime(const Setup& setup, const SharpRegimeOptions& options)
      : StabilityPlan(setup, options.sharp),
        step_size_(gd_limit() + options.excess),
        steps_(sampled_steps(training().steps, 200)),
        solutions_(setup_) {
    check_leaving_rule();
    for (std::string& notice : solutions_.notices()) notices_.push_back(std::move(notice));
  }

  [[nodiscard]] Extent extent() const override {
    return {members(), methods.size(),
            first_loss + steps_.size() + static_cast<std::size_t>(setup_.centre().size())};
  }

  [[nodiscard]] Unit compute(int member, std::size_t cell) const override {
    Trial trial(setup_, methods[cell], settings_at(step_size_), member);
    Unit unit(first_loss);
    for (const std::int64_t step : steps_) {
      trial.advance_to(step);
      unit.push_back(trial.loss());
    }
    unit[left] = trial.left() ? 1 : 0;
    unit[peak] = trial.peak();
    trial.append_end(unit);
    return unit;
  }

  [[nodiscard]] StudyResult report(const Units& units) const override {
    StudyResult result{
        .summary = {{"step_size", step_size_}, {"step_ratio", step_size_ / gd_limit()}},
        .tables = {Solutions::error_table()}};
    Panel losses{
        .id = "loss", .title = "Loss", .x = log_axis("step"), .y = loss_axis(setup_, "loss")};
    std::vector<Ensemble> ensembles;
    for (std::size_t cell = 0; const Method method : methods) {
      const Ensemble& ensemble =
          ensembles.emplace_back(solutions_.of(units, cell, label(method), Style::of(method)));
      Solutions::add_row(result.tables.front(), method, step_size_, ensemble);
      losses.series.push_back(spread_over_steps(method, units, cell, first_loss, steps_));
      const auto summarize = [&](const char* key, double value) {
        result.summary.push_back({fmt::format("{}.{}", key, name(method)), value});
      };
      summarize("error_of_mean", ensemble.error_of_mean.value);
      summarize("median_error", quantile(ensemble.errors, 0.5));
      summarize("final_loss", quantile(final_losses(units, cell), 0.5));
      summarize("share_left", Tally::of(units.of(cell, left)).share().value);
      ++cell;
    }
    if (std::ranges::all_of(std::array{0U, 1U}, [&](std::size_t cell) {
          return quantile(units.of(cell, peak), 1) <= setup_.rounding_loss();
        })) {
      // An axis fitted to frozen runs would magnify their rounding.
      losses.y.least = losses.y.floor;
      losses.y.greatest = 1;
    }
    result.tables.push_back(solutions_.profile_table(ensembles));
    result.tables.push_back(series_table("losses", "The loss against the step", losses));
    result.figures.push_back(
        {.caption =
             fmt::format("{} runs of {} steps at η = {:.5g}, which is {:.4g} times GD's limit at a "
                         "sharpness of {:.6g}. The loss shows the median and the range of the "
                         "middle 80%. The other panels describe the solutions after the last step. "
                         "{} of GD's runs left the minimizer, and {} of SGD's; even one can "
                         "dominate a variance.",
                         members(), training().steps, step_size_, step_size_ / gd_limit(),
                         setup_.mode().sharpness, Tally::of(units.of(0, left)).hits,
                         Tally::of(units.of(1, left)).hits),
         .panels = {std::move(losses), solutions_.solution_panel(ensembles),
                    solutions_.error_panel(ensembles), solutions_.variance_panel(ensembles)}});
    for (const Ensemble& ensemble : ensembles) {
      if (ensemble.diverged == 0) continue;
      result.figures.front().caption +=
          fmt::format(" {} of {}'s runs diverged, and have no solution to draw.", ensemble.diverged,
                      ensemble.label);
    }
    add_claims(result, units, ensembles[0], ensembles[1]);
    return result;
  }

 private:
  [[nodiscard]] std::vector<double> final_losses(const Units& units, std::size_t cell) const {
    return units.of(cell, first_loss + steps_.size() - 1);
  }

  void add_claims(StudyResult& result, const Units& units, const Ensemble& gd,
                  const Ensemble& sgd) const {
    const std::string frozen = step_size_ > gd_limit() ? frozen_remark(units.of(0, peak)) : "";
    if (!frozen.empty()) result.notices.push_back(frozen);
    const auto gd_losses = final_losses(units, 0), sgd_losses = final_losses(units, 1);
    const auto gd_left = units.of(0, left), gd_peaks = units.of(0, peak);
    Tally recovered;
    for (std::size_t i = 0; i < gd_left.size(); ++i) {
      recovered.add(gd_left[i] != 0 && gd_losses[i] < gd_peaks[i] / 100);
    }
    result.claims.push_back(
        {.statement = "Just past its limit at a sharp minimizer, GD's loss jumps and then falls at "
                      "least a hundredfold",
         .reported = "a sudden rise, and then a slow fall",
         .measured = fmt::format("in {}; GD left in {} and diverged in {}, and SGD left in {}",
                                 recovered.text(), Tally::of(gd_left).hits, gd.diverged,
                                 Tally::of(units.of(1, left)).hits),
         .verdict = recovered.majority(),
         .remark = frozen});

    Tally lower;
    for (std::size_t i = 0; i < std::min(gd_losses.size(), sgd_losses.size()); ++i) {
      lower.add(gd_losses[i] > setup_.rounding_loss() && gd_losses[i] > 100 * sgd_losses[i]);
    }
    result.claims.push_back(
        {.statement = "Just past GD's limit at a sharp minimizer, SGD's final loss is at least a "
                      "hundred times lower than GD's",
         .reported = "often by several orders of magnitude",
         .measured =
             fmt::format("in {}; medians: GD {}, SGD {}", lower.text(),
                         display(quantile(gd_losses, 0.5)), display(quantile(sgd_losses, 0.5))),
         .verdict = lower.majority(),
         .remark = frozen});
    // A mean over runs of which one diverged is endlessly far off.
    Finding more_accurate = exceeds(solutions_.error_ratio(gd, sgd), 10);
    if (gd.diverged > 0) more_accurate = sgd.diverged > 0 ? Finding::inconclusive : Finding::holds;
    if (gd.diverged == 0 && sgd.diverged > 0) more_accurate = Finding::fails;
    result.claims.push_back({.statement = "Just past GD's limit at a sharp minimizer, SGD's mean "
                                          "solution is at least ten times more accurate than GD's",
                             .reported = "GD 4.081e-3, SGD 1.231e-6 (Poisson)",
                             .measured = fmt::format("{}; {}", accuracy_of(gd), accuracy_of(sgd)),
                             .verdict = more_accurate,
                             .remark = frozen});
  }

  [[nodiscard]] static std::string accuracy_of(const Ensemble& ensemble) {
    if (ensemble.diverged > 0) {
      return fmt::format("{} diverged in {} of {} runs", ensemble.label, ensemble.diverged,
                         ensemble.diverged + ensemble.runs);
    }
    return fmt::format("{} {}, and {:.3g} in the median run", ensemble.label,
                       ensemble.error_of_mean.text(), quantile(ensemble.errors, 0.5));
  }

  double step_size_;
  std::vector<std::int64_t> steps_;
  Solutions solutions_;
};

}  // namespace

Prepare read_sharp_regime(Keys& keys) {
  keys.uses({"start", "members", "steps", "batch", "nudge", "nudged"});
  keys.prefer(fmt::format("training.members={}", keys.one_dimensional() ? 50 : 20));
  return preparing<SharpRegime>(SharpRegimeOptions{
      .sharp = read_sharp(keys, true),
      .excess =
          keys.number({"excess", "Excess", "What is added to GD's limit to give the step size."},
                      1e-6, {0, 1000})});
}

}  // namespace pinnscope
