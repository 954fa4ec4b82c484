// Whether noisy, regularized SGD and its SDE stay bounded: exits from a ball, and returns to it.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/study/theory/theory_plan.h"

namespace pinnscope {
namespace {

struct ExitTimeOptions {
  double time, penalty, power, distance, rate;
};

constexpr std::size_t examined_times = 20;  // the times at which a path is examined
constexpr std::size_t radii = 120;
constexpr std::size_t most_returns = 200;  // members that also make the runs from afar

// The first two cells are exits from the start, and the others the SDE's return from afar.
enum Case : std::uint8_t { sgd_exit, sde_exit, regularized, plain, case_count };

// V = L_δ + 1 and |θ|^(2p) at one point, and the SDE's generator 𝒜 applied to each.
struct Observed {
  std::array<double, 2> values, generated;
};

class ExitTime final : public TheoryPlan {
  // An exit has these.
  enum ExitField : std::uint8_t { farthest, growth_rate };
  // A return has, for each of the two functions, the largest 𝒜V + cV and then V at each sample.
  static constexpr std::size_t per_function = 1 + examined_times;

 public:
  ExitTime(const Setup& setup, const ExitTimeOptions& options)
      : TheoryPlan(setup), options_(options), moment_{options.power} {
    require_small_model();
    settings_ = settings_at(setup_.step_size());
    move_to_minimizer();
    StepRule& rule = settings_.rule;
    const NormPower penalty{rule.regularization_power};
    if (rule.regularization == 0)
      rule.regularization = options.penalty / penalty.value(setup_.centre());
    if (!std::isfinite(rule.regularization)) {
      throw Unsuitable("study.penalty cannot set δ at this start; set training.regularization.");
    }
    if (rule.regularization == 0) {
      notices_.emplace_back(
          "With δ = 0, V does not grow with |θ|, so the SDE's exit bound and the lemmas do not "
          "apply.");
    }
    if (rule.regularization_power < 10 || options.power < rule.regularization_power) {
      notices_.emplace_back(
          "The paper's proofs need training.regularization_power of at least 10, and study.power "
          "of at least as much.");
    }
    steps_ = steps_in(options.time, settings_.step_size);
    for (const std::int64_t step : sampled_steps(steps_, examined_times - 1))
      sampled_.push_back(step);

    // The regularizer is far stiffer out there, and the integrator has to resolve it.
    afar_ = options.distance * setup_.centre();
    const double stiffness =
        symmetric_eigenpairs(Landscape(objective(), settings_).hessian(afar_)).values[0];
    const double wanted = std::ceil(settings_.step_size * stiffness / 0.2);
    afar_substeps_ = static_cast<int>(std::fmin(std::fmax(wanted, rule.substeps), 1000));
    if (!(wanted <= 1000)) {
      notices_.emplace_back(
          "The distant start is too stiff for 1000 substeps, so the return from it is not "
          "resolved. Lower study.distance or the step size.");
    }
  }

  [[nodiscard]] Extent extent() const override { return {members(), case_count, 2 * per_function}; }

  [[nodiscard]] Unit compute(int member, std::size_t cell) const override {
    if (cell <= sde_exit) return exit(member, cell == sgd_exit ? Method::sgd : Method::sde);
    if (static_cast<std::size_t>(member) >= most_returns) return {};  // all NaN
    StepSettings settings = settings_;
    settings.rule.substeps = afar_substeps_;
    if (cell == plain) settings.rule.regularization = 0;
    Trial trial(setup_, Method::sde, settings, afar_, member);
    Unit unit(2 * per_function, -infinity);
    for (std::size_t i = 0; i < sampled_.size(); ++i) {
      trial.advance_to(sampled_[i]);
      const Observed seen = observe(settings, trial.parameters());
      for (std::size_t f = 0; f < 2; ++f) {
        double& largest = unit[f * per_function];
        largest = std::fmax(largest, seen.generated[f] + options_.rate * seen.values[f]);
        unit[f * per_function + 1 + i] = seen.values[f];
      }
    }
    return unit;
  }

  [[nodiscard]] StudyResult report(const Units& units) const override {
    StudyResult result{.summary = {{"regularization", settings_.rule.regularization}}};
    std::vector<Panel> panels = exit_panels(result, units);
    panels.push_back(return_panel(result, units, 0));
    panels.push_back(return_panel(result, units, 1));
    result.figures = {
        {.caption = fmt::format(
             "Exits are the share of {} runs from the minimizer that left the ball of radius R by "
             "time {:.3g}, with 95% intervals. The returns from afar are the SDE's mean over {} "
             "runs from {:.3g} times the minimizer. δ = {:.3g}, s = {:.3g}, ε = {:.3g} and η = "
             "{:.3g}. The paper only proves that the bounds' constants exist, so they are "
             "estimated from these same paths.",
             members(), time_of(steps_), std::min(members(), most_returns), options_.distance,
             settings_.rule.regularization, settings_.rule.regularization_power,
             settings_.rule.noise, settings_.step_size),
         .panels = std::move(panels)}};
    return result;
  }

 private:
  [[nodiscard]] double time_of(std::int64_t step) const {
    return static_cast<double>(step) * settings_.step_size;
  }

  // 𝒜f = −⟨∇L_δ, ∇f⟩ + ½ tr(D ∇²f)
  [[nodiscard]] Observed observe(const StepSettings& settings, const Vector& parameters) const {
    const Landscape landscape(objective(), settings);
    const Vector gradient = landscape.gradient(parameters);
    const Matrix diffusion = landscape.diffusion(parameters);
    const auto generated = [&](const Vector& slope, const Matrix& hessian) {
      return -gradient.dot(slope) + diffusion.cwiseProduct(hessian).sum() / 2;
    };
    return {{landscape.value(parameters) + 1, moment_.value(parameters)},
            {generated(gradient, landscape.hessian(parameters)),
             generated(moment_.gradient(parameters), moment_.hessian(parameters))}};
  }

  [[nodiscard]] Unit exit(int member, Method method) const {
    Trial trial(setup_, method, settings_, setup_.centre(), member);
    Unit unit{setup_.centre().norm(), 0};
    const std::int64_t stride =
        std::max<std::int64_t>(1, steps_ / static_cast<std::int64_t>(examined_times));
    while (trial.step() < steps_) {
      if (method == Method::sde && trial.step() % stride == 0 &&
          static_cast<std::size_t>(member) < most_returns) {
        const Observed seen = observe(settings_, trial.parameters());
        unit[growth_rate] = std::fmax(unit[growth_rate], seen.generated[0] / seen.values[0]);
      }
      if (!trial.advance()) return {infinity, unit[growth_rate]};
      unit[farthest] = std::fmax(unit[farthest], trial.parameters().norm());
    }
    return unit;
  }

  // Also adds their table and their claims.
  [[nodiscard]] std::vector<Panel> exit_panels(StudyResult& result, const Units& units) const {
    const StepRule& rule = settings_.rule;
    const std::array reached{units.of(sgd_exit, farthest), units.of(sde_exit, farthest)};
    std::vector<double> powers = reached[sgd_exit];
    for (double& value : powers) value = std::pow(value, 2 * options_.power);
    const double moment = mean_of(powers).value;
    const double rate = quantile(units.of(sde_exit, growth_rate), 1);
    const double grown = std::exp(rate * time_of(steps_)) *
                         (Landscape(objective(), settings_).value(setup_.centre()) + 1);
    const auto bound = [&](std::size_t cell, double radius) {
      if (cell == sgd_exit) return moment / std::pow(radius, 2 * options_.power);
      if (rule.regularization == 0) return not_a_number;
      return grown / (1 + rule.regularization * std::pow(radius, 2 * rule.regularization_power));
    };
    result.summary.push_back({"growth_rate", rate});
    result.summary.push_back({"moment", moment});

    Table table{.name = "exits",
                .title = "The probability of leaving the ball, and its estimated bound",
                .columns = {"method", "radius", "probability", "low", "high", "bound"},
                .detail = true};
    const double least = setup_.centre().norm();
    std::vector<Panel> panels;
    for (const std::size_t cell : {sgd_exit, sde_exit}) {
      const Method method = cell == sgd_exit ? Method::sgd : Method::sde;
      Series measured = series_of(method);
      Series limit{
          .label = cell == sgd_exit ? "estimate of C / R²ᵖ" : "estimate of exp(cT) V₀ / (1 + δR²ˢ)",
          .style = Style::reference(1)};
      Estimate closest{.value = -1};
      for (const double radius : evenly_spaced(least, 1.8 * least, radii)) {
        Tally exits;
        for (const double distance : reached[cell]) exits.add(distance >= radius);
        const Estimate share = exits.share();
        const double allowed = bound(cell, radius);
        if (exits.hits > 0) add_point(measured, radius, share);
        add_point(limit, radius, allowed);
        table.rows.push_back({name(method), radius, share.value, share.low, share.high, allowed});
        if (share.value / allowed > closest.value) closest = share.times(1 / allowed);
      }
      if (closest.value < 0) closest = {};
      Axis probability = log_axis("probability of leaving");
      probability.least = 0.1 / static_cast<double>(members());
      probability.greatest = 30;
      panels.push_back({.id = "exit-" + name(method),
                        .title = "Exits of " + std::string(cell == sgd_exit ? "SGD" : "the SDE"),
                        .x = {.label = "radius R", .link = "radius"},
                        .y = probability,
                        .series = {std::move(measured), std::move(limit)}});
      result.summary.push_back({"probability_over_bound." + name(method), closest.value});
      result.claims.push_back(
          {.statement =
               fmt::format("The exit probability of {} lies under its bound at every radius",
                           cell == sgd_exit ? "SGD" : "the SDE"),
           .reported =
               cell == sgd_exit ? "C/R²ᵖ (Proposition 3)" : "exp(cT) V₀ / inf V (Proposition 2)",
           .measured = "its largest ratio to the bound is " + closest.text(),
           .verdict = lies_within(closest, 0, 1),
           .remark = cell == sgd_exit
                         ? "With C measured on the same runs, Markov's inequality guarantees this; "
                           "the figure shows how loose the bound is."
                         : fmt::format("c = {:.3g} is the largest 𝒜V/V seen on the paths.", rate)});
    }
    result.tables.push_back(std::move(table));
    return panels;
  }

  // Of V, or of the high moment. Also adds its table and its claim.
  [[nodiscard]] Panel return_panel(StudyResult& result, const Units& units, std::size_t f) const {
    const auto values = [&](std::size_t cell, std::size_t field) {
      std::vector<double> all = units.of(cell, f * per_function + field);
      std::erase_if(all, [](double value) { return std::isnan(value); });
      return all;
    };
    const std::string function =
        f == 0 ? "V" : typeset(fmt::format("|θ|^{:g}", 2 * options_.power));
    const double level = quantile(values(regularized, 0), 1) / options_.rate;  // Q/c
    const double first =
        values(regularized, 1).empty() ? not_a_number : values(regularized, 1).front();
    Series with{.label = "with the regularizer", .style = Style::category(0)};
    Series without{.label = "without the regularizer", .style = Style::category(3)};
    Series bound{.label = "estimated bound on the decay", .style = Style::reference(2)};
    Estimate closest;
    for (std::size_t i = 0; i < sampled_.size(); ++i) {
      const double time = time_of(sampled_[i]);
      const double allowed = level + (first - level) * std::exp(-options_.rate * time);
      const Estimate mean = mean_of(values(regularized, 1 + i));
      add_point(with, time, mean);
      add_point(without, time, mean_of(values(plain, 1 + i)));
      add_point(bound, time, allowed);
      if (i > 0 && !(mean.value / allowed <= closest.value)) closest = mean.times(1 / allowed);
    }
    const std::string key = f == 0 ? "lyapunov" : "high_moment";
    result.summary.push_back({key + ".start", first});
    result.summary.push_back({key + ".end", with.y.back()});
    result.summary.push_back({key + ".end_without_regularizer", without.y.back()});
    result.claims.push_back(
        {.statement = fmt::format(
             "From a distant start, the mean of {} stays under an exponential decay", function),
         .reported = fmt::format("Q/c + (V₀ − Q/c) exp(−ct) (Lemma {})", 5 + f),
         .measured =
             fmt::format("it goes from {:.3g} to {:.3g}; its largest ratio to the bound is {}",
                         first, with.y.back(), closest.text()),
         .verdict =
             settings_.rule.regularization > 0 ? lies_within(closest, 0, 1) : Finding::inconclusive,
         .remark = fmt::format("c = {:.3g}, and Q is the largest 𝒜V + cV seen on the paths. "
                               "Without the regularizer it goes from {:.3g} to {:.3g}.",
                               options_.rate, without.y.front(), without.y.back())});
    Panel panel{.id = key,
                .title = f == 0 ? "Lyapunov function, from afar" : "High moment, from afar",
                .x = {.label = "time", .link = "time"},
                .y = log_axis("mean of " + function),
                .series = {std::move(with), std::move(without), std::move(bound)}};
    result.tables.push_back(series_table(key, "The mean of " + function + " against time", panel));
    return panel;
  }

  ExitTimeOptions options_;
  NormPower moment_;
  StepSettings settings_;
  std::int64_t steps_ = 0;
  std::vector<std::int64_t> sampled_{0};
  Vector afar_;
  int afar_substeps_ = 1;
};

}  // namespace

Prepare read_exit_time(Keys& keys) {
  keys.uses({"start", "step_size", "members", "batch", "substeps"});
  return preparing<ExitTime>(ExitTimeOptions{
      .time = keys.number({"time", "Time", "T, the length of a run."}, 1, {1e-12, 1e6}),
      .penalty = keys.number({"penalty", "Penalty",
                              "The regularizer's value at the minimizer, which sets δ unless "
                              "training.regularization does."},
                             0.01, {0, 1e6}),
      .power = keys.number({"power", "Power", "p, for the moment |θ|²ᵖ."}, 10, {1, 50}),
      .distance = keys.number(
          {"distance", "Distance", "The distant start, as a multiple of the minimizer."}, 1.4,
          {0.01, 100}),
      .rate =
          keys.number({"rate", "Rate", "c, the decay rate for which the lemmas' bound is drawn."},
                      10, {1e-6, 1e6})});
}

}  // namespace pinnscope
