// The loss beside the size of the gradient's covariance, at a step well past GD's limit.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/analysis/covariance.h"
#include "core/study/stability/stability_plan.h"

namespace pinnscope {
namespace {

struct CovarianceTrackingOptions {
  bool sharp;
  std::size_t samples;
};

constexpr std::array tracked_methods{Method::gd, Method::sgd};
constexpr std::size_t gd = 0, sgd = 1;

// A cell is a method. A unit has these fields, then the loss at each sampled step, then ‖ηΣ‖_F.
class CovarianceTracking final : public StabilityPlan {
  enum Field : std::uint8_t { left, peak, first_loss };

 public:
  CovarianceTracking(const Setup& setup, const CovarianceTrackingOptions& options)
      : StabilityPlan(setup, options.sharp),
        settings_(settings_at(setup_.step_size())),
        steps_(sampled_steps(training().steps, options.samples)),
        first_norm_(first_loss + steps_.size()) {
    check_leaving_rule();
    if (training().rule.batch == batch_all) {
      notices_.emplace_back("With every point in the batch, Σ is zero: there is nothing to track.");
    }
  }

  [[nodiscard]] Extent extent() const override {
    return {members(), tracked_methods.size(), first_norm_ + steps_.size()};
  }

  [[nodiscard]] Unit compute(int member, std::size_t cell) const override {
    Trial trial(setup_, tracked_methods[cell], settings_, member);
    Unit unit(extent().fields, infinity);
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      trial.advance_to(steps_[i]);
      if (trial.diverged()) break;
      unit[first_loss + i] = trial.loss();
      unit[first_norm_ + i] =
          covariance_size(setup_.objective(), trial.parameters(), settings_).norm;
    }
    unit[left] = trial.left() ? 1 : 0;
    unit[peak] = trial.peak();
    return unit;
  }

  [[nodiscard]] StudyResult report(const Units& units) const override {
    Table runs{.name = "runs",
               .title = "Each run",
               .columns = {"method", "member", "left", "peak_loss", "final_loss", "correlation"},
               .detail = true};
    Table table{
        .name = "correlations",
        .title = "Median correlation of log loss and log ‖ηΣ‖, with its 95% interval",
        .columns = {"method", "correlation", "low", "high", "left", "diverged", "final_loss"}};
    StudyResult result{.summary = {{"step_size", settings_.step_size}}};
    std::array<Estimate, tracked_methods.size()> medians;
    for (std::size_t cell = 0; cell < tracked_methods.size(); ++cell) {
      const std::string& method = name(tracked_methods[cell]);
      std::vector<double> correlations;
      for (std::size_t member = 0; member < members(); ++member) {
        const Unit& unit = units.at(member, cell);
        if (unit.empty()) continue;
        correlations.push_back(correlation_in(unit));
        runs.rows.push_back({method, static_cast<double>(member), unit[left], unit[peak],
                             unit[first_norm_ - 1], correlations.back()});
      }
      const Estimate median = medians[cell] = median_of(correlations);
      const Tally leavers = Tally::of(units.of(cell, left));
      result.summary.push_back({"correlation." + method, median.value});
      result.summary.push_back({"share_left." + method, leavers.share().value});
      table.rows.push_back({method, median.value, median.low, median.high,
                            static_cast<double>(leavers.hits),
                            static_cast<double>(diverged(units, cell)), final_loss(units, cell)});
    }
    result.figures = {figure(units)};
    const auto& panels = result.figures.front().panels;
    result.tables = {std::move(table), std::move(runs),
                     series_table("losses", "The loss against the step", panels[0]),
                     series_table("covariance_norms", "‖ηΣ‖ against the step", panels[1])};
    add_claims(result, units, medians);
    return result;
  }

 private:
  [[nodiscard]] static std::ptrdiff_t diverged(const Units& units, std::size_t cell) {
    return std::ranges::count(units.of(cell, peak), infinity);
  }
  [[nodiscard]] double final_loss(const Units& units, std::size_t cell) const {
    return quantile(units.of(cell, first_norm_ - 1), 0.5);
  }

  // Not defined for a run that never rose above rounding level.
  [[nodiscard]] double correlation_in(const Unit& unit) const {
    if (unit[peak] <= setup_.rounding_loss()) return not_a_number;
    std::vector<double> losses, norms;
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      const double loss = std::log(unit[first_loss + i]), norm = std::log(unit[first_norm_ + i]);
      if (!std::isfinite(loss) || !std::isfinite(norm)) continue;
      losses.push_back(loss);
      norms.push_back(norm);
    }
    return correlation(losses, norms);
  }

  [[nodiscard]] Figure figure(const Units& units) const {
    Axis steps = log_axis("step");
    steps.link = "step";
    const Axis loss = loss_axis(setup_, "loss"), norm = loss_axis(setup_, "‖ηΣ‖ (Frobenius)");
    Panel losses{.id = "loss", .title = "Loss", .x = steps, .y = loss};
    Panel norms{.id = "covariance-norm", .title = "Covariance norm", .x = steps, .y = norm};
    Panel scatter{.id = "scatter", .title = "Norm against loss", .x = loss, .y = norm};
    for (std::size_t cell = 0; cell < tracked_methods.size(); ++cell) {
      losses.series.push_back(
          spread_over_steps(tracked_methods[cell], units, cell, first_loss, steps_));
      norms.series.push_back(
          spread_over_steps(tracked_methods[cell], units, cell, first_norm_, steps_));
      Series& cloud = scatter.series.emplace_back(series_of(tracked_methods[cell], Shape::cloud));
      for (std::size_t member = 0; member < std::min<std::size_t>(members(), 10); ++member) {
        const Unit& unit = units.at(member, cell);
        for (std::size_t i = 0; i < steps_.size() && !unit.empty(); ++i) {
          add_point(cloud, unit[first_loss + i], unit[first_norm_ + i]);
        }
      }
    }
    Panel single{.id = "one-run",
                 .title = "SGD's first run",
                 .x = steps,
                 .y = loss_axis(setup_, "loss and ‖ηΣ‖"),
                 .series = {{.label = "loss", .style = Style::of(Method::sgd, 1)},
                            {.label = "‖ηΣ‖", .style = Style::reference()}}};
    const Unit& first = units.at(0, sgd);
    for (std::size_t i = 0; i < steps_.size() && !first.empty(); ++i) {
      add_point(single.series[0], static_cast<double>(steps_[i]), first[first_loss + i]);
      add_point(single.series[1], static_cast<double>(steps_[i]), first[first_norm_ + i]);
    }
    return {.caption = fmt::format(
                "{} runs of {} steps at η = {:.5g}, which is {:.3g} times GD's limit. Bands hold "
                "the middle 80% of the runs, round their median. Dots are the sampled steps of up "
                "to ten runs. For GD, Σ is the covariance that a batch would have at its iterate.",
                members(), training().steps, settings_.step_size, settings_.step_size / gd_limit()),
            .panels = {std::move(losses), std::move(norms), std::move(single), std::move(scatter)}};
  }

  void add_claims(StudyResult& result, const Units& units,
                  const std::array<Estimate, tracked_methods.size()>& medians) const {
    const double ratio = settings_.step_size / gd_limit();
    const std::string frozen = ratio > 1 ? frozen_remark(units.of(gd, peak)) : "";
    if (!frozen.empty()) result.notices.push_back(frozen);
    const Tally stayed = Tally::of(units.of(gd, left)).misses();
    const Tally leavers = Tally::of(units.of(sgd, left));
    result.claims = {
        {.statement = fmt::format("At {:.3g} times its limit, GD stays at the minimizer", ratio),
         .reported = "stable at 1.5 times",
         .measured = "GD stayed in " + stayed.text(),
         .verdict = stayed.majority(),
         .remark = frozen},
        {.statement = fmt::format("At {:.3g} times GD's limit, SGD leaves the minimizer", ratio),
         .reported = "it diverges quickly at 1.5 times",
         .measured = fmt::format("SGD left in {}; {} diverged, and the median final loss is {:.3g}",
                                 leavers.text(), diverged(units, sgd), final_loss(units, sgd)),
         .verdict = leavers.majority(),
         .remark = 2 * diverged(units, sgd) < leavers.hits
                       ? "Most of those runs burst and then stay finite, rather than diverge."
                       : ""},
        {.statement = "SGD's loss follows the covariance norm, with a correlation above 0.9",
         .reported = "the two curves are closely aligned",
         .measured = "median correlation of their logarithms " + medians[sgd].text(),
         .verdict = exceeds(medians[sgd], 0.9),
         .remark =
             medians[gd].value > 0.9
                 ? fmt::format("GD has no noise, and its correlation is {:.4g}. Both quantities "
                               "are quadratic in the residuals, so this shows no cause.",
                               medians[gd].value)
                 : ""}};
  }

  StepSettings settings_;
  std::vector<std::int64_t> steps_;
  std::size_t first_norm_;
};

}  // namespace

Prepare read_covariance_tracking(Keys& keys) {
  keys.uses({"start", "step_size", "members", "steps", "batch", "nudge", "nudged"});
  return preparing<CovarianceTracking>(CovarianceTrackingOptions{
      .sharp = read_sharp(keys, false),
      .samples = keys.count({"samples", "Samples", "The steps of a run at which Σ is measured."},
                            200, {3, 10'000})});
}

}  // namespace pinnscope
