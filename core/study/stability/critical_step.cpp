// Sweeps the step size, and finds the smallest at which each trial leaves the minimizer.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/study/stability/stability_plan.h"

namespace pinnscope {
namespace {

struct CriticalStepOptions {
  bool sharp;
  NumberRange ratios;
  std::size_t count;
};

// A cell is one step size with one method.
class CriticalStep final : public StabilityPlan {
  enum Field : std::uint8_t { left, final_loss, peak, field_count };

 public:
  CriticalStep(const Setup& setup, const CriticalStepOptions& options)
      : StabilityPlan(setup, options.sharp),
        greatest_ratio_(options.ratios.greatest),
        methods_(training().methods),
        limits_(named_limits(setup_.limits(training().rule))),
        sizes_(evenly_spaced(options.ratios.least * gd_limit(), greatest_ratio_ * gd_limit(),
                             options.count)) {
    check_leaving_rule();
  }

  [[nodiscard]] Extent extent() const override {
    return {members(), sizes_.size() * methods_.size(), field_count};
  }

  [[nodiscard]] Unit compute(int member, std::size_t cell) const override {
    Trial trial(setup_, methods_[cell % methods_.size()],
                settings_at(sizes_[cell / methods_.size()]), member);
    trial.advance_to(training().steps);
    return {trial.left() ? 1.0 : 0.0, trial.loss(), trial.peak()};
  }

  [[nodiscard]] StudyResult report(const Units& units) const override {
    std::vector<std::vector<double>> critical;
    critical.reserve(methods_.size());
    for (std::size_t m = 0; m < methods_.size(); ++m) critical.push_back(critical_steps(units, m));

    StudyResult result;
    add_medians(result, critical);
    result.tables.push_back(sweep_table(units));
    result.tables.push_back(trials_table(critical));
    result.figures.push_back(
        {.caption = fmt::format(
             "{} trials of {} steps at each of {} step sizes. The final loss is a median, with the "
             "range of the middle 80%. A trial's critical step size is the smallest at which its "
             "batch loss passed 2L₀ + 0.001. Lines mark the limits that the linearised dynamics "
             "predict; short runs leave later, since the nudge needs time to grow.",
             members(), training().steps, sizes_.size()),
         .panels = {loss_panel(units), histogram(critical)}});
    result.experiment_at["final-loss"] = [experiment = setup_.experiment(), sizes = sizes_](
                                             double x, double /*y*/) {
      Experiment chosen = experiment;
      chosen.training.step_ratio.reset();
      chosen.training.step_size =
          std::ranges::min(sizes, {}, [&](double size) { return std::abs(size - x); });
      return chosen;
    };
    add_claims(result, units, critical);
    return result;
  }

 private:
  using Critical = std::vector<std::vector<double>>;  // by method, then by trial

  [[nodiscard]] std::size_t cell(std::size_t size, std::size_t method) const {
    return size * methods_.size() + method;
  }

  // Infinite for a trial that never left, and NaN while that is not known yet.
  [[nodiscard]] std::vector<double> critical_steps(const Units& units, std::size_t method) const {
    std::vector<double> steps(members(), infinity);
    for (std::size_t member = 0; member < members(); ++member) {
      for (std::size_t size = 0; size < sizes_.size() && steps[member] == infinity; ++size) {
        const Unit& unit = units.at(member, cell(size, method));
        if (unit.empty() || unit[left] != 0) {
          steps[member] = unit.empty() ? not_a_number : sizes_[size];
        }
      }
    }
    return steps;
  }

  void add_medians(StudyResult& result, const Critical& critical) const {
    Table table{.name = "critical_steps",
                .title = "Median critical step size, with its 95% interval",
                .columns = {"method", "median", "low", "high", "ratio_to_gd_limit",
                            "predicted_limit", "never_left"}};
    const StepLimits limits = setup_.limits(training().rule);
    for (std::size_t m = 0; m < methods_.size(); ++m) {
      const Estimate median = median_of(critical[m]);
      const std::string& method = name(methods_[m]);
      result.summary.push_back({"critical_step." + method, median.value});
      result.summary.push_back({"critical_ratio." + method, median.value / gd_limit()});
      table.rows.push_back({method, median.value, median.low, median.high,
                            median.value / gd_limit(),
                            limit_of(methods_[m], limits, training().rule),
                            static_cast<double>(std::ranges::count(critical[m], infinity))});
    }
    for (const auto& limit : limits_) {
      result.summary.push_back({"step_limit." + limit.key, limit.step_size});
    }
    result.tables.push_back(std::move(table));
  }

  [[nodiscard]] Table sweep_table(const Units& units) const {
    Table table{.name = "sweep",
                .title = "Final loss against step size",
                .columns = {"method", "step_size", "ratio_to_gd_limit", "share_left", "median_loss",
                            "loss_p10", "loss_p90"},
                .detail = true};
    for (std::size_t m = 0; m < methods_.size(); ++m) {
      for (std::size_t size = 0; size < sizes_.size(); ++size) {
        const auto losses = units.of(cell(size, m), final_loss);
        table.rows.push_back({name(methods_[m]), sizes_[size], sizes_[size] / gd_limit(),
                              Tally::of(units.of(cell(size, m), left)).share().value,
                              quantile(losses, 0.5), quantile(losses, 0.1), quantile(losses, 0.9)});
      }
    }
    return table;
  }

  [[nodiscard]] Table trials_table(const Critical& critical) const {
    Table table{.name = "trials",
                .title = "Each trial's critical step size",
                .columns = {"method", "member", "critical_step"},
                .detail = true};
    for (std::size_t m = 0; m < methods_.size(); ++m) {
      for (std::size_t member = 0; member < members(); ++member) {
        table.rows.push_back({name(methods_[m]), static_cast<double>(member), critical[m][member]});
      }
    }
    return table;
  }

  [[nodiscard]] Panel marked(Panel panel) const {
    for (const auto& limit : limits_) {
      panel.markers.push_back(vertical(limit.step_size, limit.label, limit.style));
    }
    return panel;
  }

  [[nodiscard]] Panel loss_panel(const Units& units) const {
    Panel panel{.id = "final-loss",
                .title = fmt::format("Loss after {} steps", training().steps),
                .x = {.label = "step size η",
                      .least = sizes_.front() < sizes_.back() / 10 ? 0 : sizes_.front(),
                      .greatest = sizes_.back()},
                .y = loss_axis(setup_, "loss")};
    for (std::size_t m = 0; m < methods_.size(); ++m) {
      Series& series = panel.series.emplace_back(series_of(methods_[m]));
      for (std::size_t size = 0; size < sizes_.size(); ++size) {
        add_spread(series, sizes_[size], units.of(cell(size, m), final_loss));
      }
    }
    return marked(std::move(panel));
  }

  [[nodiscard]] Panel histogram(const Critical& critical) const {
    Panel panel{.id = "critical-steps",
                .title = "Critical step size of each trial",
                .x = {.label = "step size η"},
                .y = {.label = "trials", .least = 0}};
    const double spacing = sizes_[1] - sizes_[0];
    double least = gd_limit(), greatest = gd_limit();
    const auto include = [&](double step_size) {
      least = std::fmin(least, step_size);
      greatest = std::fmax(greatest, step_size);
    };
    for (const auto& limit : limits_) include(limit.step_size);
    // Where methods share a step size, their bars stand side by side.
    const bool shared = std::ranges::any_of(sizes_, [&](double size) {
      return std::ranges::count_if(critical, [&](const auto& steps) {
               return std::ranges::count(steps, size) > 0;
             }) > 1;
    });
    const double count = shared ? static_cast<double>(methods_.size()) : 1;
    for (std::size_t m = 0; m < methods_.size(); ++m) {
      Series& bars = panel.series.emplace_back(series_of(methods_[m], Shape::bars));
      bars.bar_width = 0.9 * spacing / count;
      const double shift = shared ? (static_cast<double>(m) - (count - 1) / 2) * bars.bar_width : 0;
      for (const double size : sizes_) {
        const auto trials = std::ranges::count(critical[m], size);
        if (trials == 0) continue;
        add_point(bars, size + shift, static_cast<double>(trials));
        include(size);
      }
      if (const auto stayed = std::ranges::count(critical[m], infinity); stayed > 0) {
        bars.label += fmt::format(" ({} never left)", stayed);
      }
    }
    panel.x.least = std::max(0.0, least - 2 * spacing);
    panel.x.greatest = greatest + 2 * spacing;
    return marked(std::move(panel));
  }

  [[nodiscard]] std::string median_ratio(const std::vector<double>& critical) const {
    const Estimate ratio = median_of(critical).times(1 / gd_limit());
    return std::isinf(ratio.value) ? fmt::format("over {:.4g}", greatest_ratio_) : ratio.text();
  }

  void add_claims(StudyResult& result, const Units& units, const Critical& critical) const {
    const auto place = [&](Method method) {
      return static_cast<std::size_t>(std::ranges::find(methods_, method) - methods_.begin());
    };
    const std::size_t gd = place(Method::gd), sgd = place(Method::sgd);
    if (gd == methods_.size()) return;
    std::vector<double> peaks;
    for (std::size_t size = 0; size < sizes_.size(); ++size) {
      if (sizes_[size] <= gd_limit()) continue;
      std::ranges::copy(units.of(cell(size, gd), peak), std::back_inserter(peaks));
    }
    const std::string frozen = frozen_remark(peaks);
    if (!frozen.empty()) result.notices.push_back(frozen);
    if (sgd == methods_.size()) return;

    Tally sgd_first, gd_first, gd_stayed, sgd_left;
    for (std::size_t member = 0; member < members(); ++member) {
      sgd_first.add(critical[sgd][member] < critical[gd][member]);
      gd_first.add(critical[gd][member] < critical[sgd][member]);
      gd_stayed.add(std::isinf(critical[gd][member]));
      sgd_left.add(std::isfinite(critical[sgd][member]));
    }
    const std::string medians =
        fmt::format("; median critical step over 2/λ: GD {}, SGD {}", median_ratio(critical[gd]),
                    median_ratio(critical[sgd]));
    if (at_sharp_minimizer()) {
      result.claims.push_back(
          {.statement = "At a sharp minimizer, SGD is stable over a wider range of steps than GD",
           .reported = "wider",
           .measured = "GD left first in " + gd_first.text() + medians,
           .verdict = gd_first.majority(),
           .remark = frozen});
      return;
    }
    result.claims.push_back(
        {.statement = "At a flat minimizer, SGD is stable over a narrower range of steps than GD",
         .reported = "much narrower, in every trial",
         .measured = "SGD left first in " + sgd_first.text() + medians,
         .verdict = sgd_first.majority(),
         .remark = frozen});
    if (greatest_ratio_ < 1.5) return;  // the sweep stops short of the paper's
    result.claims.push_back({.statement = "GD stays stable over the whole sweep, well past 2/λ",
                             .reported = "up to 1.5 times 2/λ, in every trial",
                             .measured = "GD stayed in " + gd_stayed.text(),
                             .verdict = gd_stayed.majority(),
                             .remark = frozen});
    result.claims.push_back({.statement = "SGD's loss jumps once the step passes a threshold",
                             .reported = "in every trial",
                             .measured = "SGD left in " + sgd_left.text(),
                             .verdict = sgd_left.majority()});
  }

  double greatest_ratio_;
  std::vector<Method> methods_;
  std::vector<NamedLimit> limits_;
  std::vector<double> sizes_;
};

}  // namespace

Prepare read_critical_step(Keys& keys) {
  keys.uses({"start", "methods", "members", "steps", "batch", "nudge", "nudged"});
  keys.prefer(keys.one_dimensional() ? "training.steps=300" : "training.steps=3000");
  return preparing<CriticalStep>(CriticalStepOptions{
      .sharp = read_sharp(keys, false),
      .ratios =
          keys.range({"ratio", "step ratio", "An end of the sweep, as a multiple of GD's limit."},
                     {0.0156, 1.5}, {1e-6, 1000}),
      .count = keys.count({"step_count", "Step sizes", "How many the sweep has, evenly spaced."},
                          50, {2, 1000})});
}

}  // namespace pinnscope
