// The gap between the expectations of SGD and of its continuous models, against the step size.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/study/theory/theory_plan.h"

namespace pinnscope {
namespace {

struct WeakOrderOptions {
  double time;
  std::vector<double> sizes;
  bool sizes_given;
};

struct Named {
  const char *key, *label;
};

constexpr std::array functions{Named{"loss", "h = L"}, Named{"norm", "h = |θ|²"},
                               Named{"sine", "h = sin(θ₁ + θ₂ + …)"},
                               Named{"spread", "h = |θ − gradient flow|²"}};
constexpr std::array models{Named{"sde", "SDE"}, Named{"second_order", "second order"},
                            Named{"gradient_flow", "gradient flow"}};
constexpr std::size_t sde = 0, second_order = 1, gradient_flow = 2;

using Values = std::array<double, functions.size()>;

// A gap is fitted only if it is this many standard errors from zero.
constexpr double clear_of_noise = 3;

// A cell is a step size. A unit has every h for SGD, then for the SDE, then for the second order.
class WeakOrder final : public TheoryPlan {
 public:
  WeakOrder(const Setup& setup, const WeakOrderOptions& options)
      : TheoryPlan(setup), start_(setup_.start(0)) {
    const double scale = options.sizes_given ? 1 : step_scale(options.sizes.back(), 0.5);
    time_ = options.time * scale;
    for (const double size : options.sizes) {
      // Every run has to end at the same time.
      sizes_.push_back(time_ / static_cast<double>(steps_in(time_, size * scale)));
    }
    sizes_.erase(std::unique(sizes_.begin(), sizes_.end()), sizes_.end());
    flow_end_ = Landscape(objective(), settings_at(sizes_.front()))
                    .flow(start_, time_, 4 * steps_in(time_, sizes_.front()));
    flow_values_ = values_at(flow_end_);
    for (const double size : sizes_) integrator_values_.push_back(noiseless_sde(size));
    if (setup_.at_minimizer() && training().nudged != Nudged::sharpest) {
      notices_.emplace_back(
          "The start is a minimizer, where there is no drift to get wrong, so the gaps may be lost "
          "in noise or rounding. Start elsewhere, or set training.nudged = \"sharpest\" and "
          "training.nudge = 0.2.");
    }
  }

  [[nodiscard]] std::string claimant() const override { return "the SDE's theory"; }

  [[nodiscard]] Extent extent() const override {
    return {members(), sizes_.size(), 3 * functions.size()};
  }

  [[nodiscard]] Unit compute(int member, std::size_t cell) const override {
    const StepSettings settings = settings_at(sizes_[cell]);
    const std::int64_t steps = steps_in(time_, settings.step_size);
    // The points of a fit should be independent, so each step size has its own random numbers.
    const int stream = member * static_cast<int>(sizes_.size()) + static_cast<int>(cell);
    Unit unit;
    const auto record = [&](const Trial& trial) {
      for (const double value : values_at(trial.parameters())) {
        unit.push_back(trial.diverged() ? not_a_number : value);
      }
    };
    for (const Method method : {Method::sgd, Method::sde}) {
      Trial trial(setup_, method, settings, start_, stream);
      trial.advance_to(steps);
      record(trial);
    }
    // The second-order model adds the drift −(η/2)H∇L, here in two halves round each SDE step.
    // Euler substeps of length h supply −(h/2)H∇L of it by their own error.
    const Landscape landscape(objective(), settings);
    const double eta = settings.step_size, weight = eta * (eta - eta / settings.rule.substeps) / 2;
    Trial trial(setup_, Method::sde, settings, start_, stream);
    for (std::int64_t step = 0; step <= steps && !trial.diverged(); ++step) {
      Vector& parameters = trial.parameters();
      // A difference of gradients gives the product to O(η⁴), at a fraction of its cost.
      const Vector gradient = landscape.gradient(parameters);
      const double share = step == 0 || step == steps ? weight / 2 : weight;
      parameters -= landscape.gradient(parameters + share * gradient) - gradient;
      if (step < steps) trial.advance();
    }
    record(trial);
    return unit;
  }

  [[nodiscard]] StudyResult report(const Units& units) const override {
    StudyResult result{
        .tables = {{.name = "slopes",
                    .title = "Fitted slopes of log gap against log η, with their 95% intervals",
                    .columns = {"function", "model", "slope", "low", "high", "points"}},
                   {.name = "gaps",
                    .title = "|E h(SGD) − E h(model)|",
                    .columns = {"function", "model", "step_size", "gap", "standard_error",
                                "fitted"},
                    .detail = true}},
        .figures = {
            {.caption = fmt::format(
                 "The gap |E h(SGD) − E h(model)| at time {:.3g}, from {} runs, with 95% "
                 "intervals. Hollow points lie within three standard errors of zero and are "
                 "left out of the fitted lines. The faint line is the SDE integrator's own "
                 "error. Gradient flow has the same drift as the SDE, so only the last "
                 "function tests the noise.",
                 time_, members())}}};
    std::array<std::array<Estimate, models.size()>, functions.size()> slopes;
    for (std::size_t h = 0; h < functions.size(); ++h) {
      Panel panel{.id = functions[h].key,
                  .title = functions[h].label,
                  .x = log_axis("step size η"),
                  .y = log_axis("gap to SGD")};
      for (std::size_t model = 0; model < models.size(); ++model) {
        slopes[h][model] = add_fit(result, panel, units, h, model);
      }
      // Without noise the spread is the square of a small error, and would only stretch the axis.
      if (h + 1 < functions.size()) panel.series.push_back(integrator_error(h));
      result.figures.front().panels.push_back(std::move(panel));
    }
    const Estimate& slope = slopes[0][sde];
    const double share = integrator_error(0).y.back() / gap(units, 0, sde, sizes_.size() - 1).value;
    result.summary.insert(
        result.summary.begin(),
        {{"slope", slope.value}, {"slope_error", slope.error}, {"integration_error_share", share}});
    const Estimate advantage = ratio_of(gap(units, 0, sde, sizes_.size() - 1),
                                        gap(units, 0, second_order, sizes_.size() - 1));
    result.claims = {
        {.statement = "The SDE matches SGD's expected loss with weak order 1, to within 0.15",
         .reported = "a slope of 1",
         .measured = slope.text(),
         .verdict = lies_within(slope, 0.85, 1.15),
         .remark =
             fmt::format("Gradient flow's slope is {}. The integrator's own error is {:.0f}% of "
                         "the gap at the largest step.",
                         slopes[0][gradient_flow].text(), 100 * share)},
        {.statement = "The second-order model is closer to SGD's expected loss than the SDE",
         .reported = "a gap of order η²",
         .measured =
             fmt::format("at the largest step, the SDE's gap is {} times its gap; its slope "
                         "is {}",
                         advantage.text(), slopes[0][second_order].text()),
         .verdict = exceeds(advantage, 1)},
        {.statement = "The SDE matches SGD's spread to a higher order than gradient flow does",
         .reported = "slopes of 2 and 1",
         .measured = fmt::format("{} and {}", slopes.back()[sde].text(),
                                 slopes.back()[gradient_flow].text()),
         .verdict = exceeds(difference_of(slopes.back()[sde], slopes.back()[gradient_flow]), 0)}};
    result.claimants[result.claims.front().statement] = "the paper";
    return result;
  }

 private:
  [[nodiscard]] Values values_at(const Vector& parameters) const {
    return {objective().loss(parameters), parameters.squaredNorm(), std::sin(parameters.sum()),
            (parameters - flow_end_).squaredNorm()};
  }

  // The SDE's integrator without its noise, which should give gradient flow.
  [[nodiscard]] Values noiseless_sde(double step_size) const {
    StepSettings settings = settings_at(step_size);
    settings.step_size /= settings.rule.substeps;
    Trial trial(setup_, Method::gd, settings, start_, 0);
    trial.advance_to(steps_in(time_, settings.step_size));
    return values_at(trial.parameters());
  }

  [[nodiscard]] Series integrator_error(std::size_t h) const {
    Series series{.label = "integrator's error", .style = Style::guide()};
    for (std::size_t cell = 0; cell < sizes_.size(); ++cell) {
      add_point(series, sizes_[cell], std::abs(integrator_values_[cell][h] - flow_values_[h]));
    }
    return series;
  }

  [[nodiscard]] Estimate gap(const Units& units, std::size_t h, std::size_t model,
                             std::size_t cell) const {
    const Estimate modelled = model == gradient_flow
                                  ? Estimate::normal(flow_values_[h], 0)
                                  : mean_of(units.of(cell, (model + 1) * functions.size() + h));
    const Estimate signed_gap = difference_of(mean_of(units.of(cell, h)), modelled);
    return Estimate::normal(std::abs(signed_gap.value), signed_gap.error);
  }

  Estimate add_fit(StudyResult& result, Panel& panel, const Units& units, std::size_t h,
                   std::size_t model) const {
    const Style style = model == sde            ? Style::of(Method::sde)
                        : model == second_order ? Style::category(3)
                                                : Style::reference(1);
    Series fitted{.label = models[model].label, .shape = Shape::points, .style = style};
    Series left_out{.shape = Shape::open_points, .style = style};
    const double rounding = 1000 * epsilon_of(setup_) * std::max(1.0, std::abs(flow_values_[h]));
    std::vector<double> logs;
    std::vector<Estimate> gaps;
    for (std::size_t cell = 0; cell < sizes_.size(); ++cell) {
      const Estimate one = gap(units, h, model, cell);
      const bool clear = one.value > clear_of_noise * one.error && one.value > rounding;
      result.tables[1].rows.push_back({functions[h].key, models[model].key, sizes_[cell], one.value,
                                       one.error, clear ? 1.0 : 0.0});
      if (!clear) {
        add_point(left_out, sizes_[cell], one.value);
        continue;
      }
      add_point(fitted, sizes_[cell], one);
      logs.push_back(std::log(sizes_[cell]));
      gaps.push_back(one);
    }
    const Estimate slope = slope_of_log(logs, gaps);
    result.summary.push_back(
        {fmt::format("slopes.{}.{}", models[model].key, functions[h].key), slope.value});
    result.tables[0].rows.push_back({functions[h].key, models[model].key, slope.value, slope.low,
                                     slope.high, static_cast<double>(gaps.size())});
    if (std::isfinite(slope.value)) {
      fitted.label += fmt::format(", slope {:.2f}", slope.value);
      Series& line = panel.series.emplace_back(Series{.style = style, .x = fitted.x});
      line.y = fitted_line(logs, gaps, slope.value);
    }
    panel.series.push_back(std::move(fitted));
    panel.series.push_back(std::move(left_out));
    return slope;
  }

  Vector start_, flow_end_;
  double time_ = 0;
  std::vector<double> sizes_;
  Values flow_values_{};
  std::vector<Values> integrator_values_;
};

}  // namespace

Prepare read_weak_order(Keys& keys) {
  keys.uses({"start", "members", "batch", "substeps", "nudge", "nudged"});
  return preparing<WeakOrder>(WeakOrderOptions{
      .time = keys.number({"time", "Time", "T, when the expectations are compared."}, 0.08,
                          {1e-12, 1e6}),
      .sizes = keys.step_sizes({0.0025, 0.005, 0.01, 0.02}),
      .sizes_given = keys.given("step_sizes")});
}

}  // namespace pinnscope
