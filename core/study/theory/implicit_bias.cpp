// Which of the many solutions each method finds in a diagonal linear network.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/model/diagonal_network.h"
#include "core/study/theory/mirror_point.h"
#include "core/study/theory/theory_plan.h"

namespace pinnscope {
namespace {

constexpr std::size_t curve_points = 60;
constexpr Index most_samples = 2000;  // the prediction solves a system of this size

const DiagonalNetwork& network_of(const Setup& setup) {
  const auto* network = dynamic_cast<const DiagonalNetwork*>(&setup.precise_objective());
  if (network != nullptr) return *network;
  throw Unsuitable(
      "This theory is about diagonal linear networks, and the experiment is a PDE. Use "
      "diagonal-linear, or a file with model.kind = \"diagonal-linear\".");
}

// A cell is a method. A unit has these fields, then β, then the predicted β.
class ImplicitBias final : public TheoryPlan {
  enum Field : std::uint8_t {
    converged,
    steps,
    l1_norm,
    relative_error,
    test_loss,
    scale_ratio,       // the geometric mean of the effective α over α
    prediction_error,  // against the minimizer for the effective α
    naive_error,       // against that for α itself
    test_curve,
    solution = test_curve + curve_points,
  };

 public:
  ImplicitBias(const Setup& setup, double tolerance)
      : TheoryPlan(setup),
        network_(network_of(setup_)),
        features_(static_cast<std::size_t>(network_.samples().rows())),
        tolerance_(tolerance),
        settings_(settings_at(setup_.step_size())),
        sampled_(sampled_steps(training().steps, curve_points)),
        predictable_(network_.depth() == 2 && network_.samples().cols() <= most_samples) {
    if (!predictable_) {
      notices_.push_back(fmt::format(
          "The end point is predicted only at depth 2 and for up to {} samples, so this run only "
          "compares the methods.",
          most_samples));
    }
    if (network_.samples().cols() >= network_.samples().rows()) {
      notices_.emplace_back(
          "There are no more features than samples, so at most one β fits the data, and no method "
          "has a choice to make.");
    }
    if (settings_.rule.noise > 0 || settings_.rule.regularization > 0) {
      notices_.emplace_back("The prediction does not allow for injected noise or a regularizer.");
    }
  }

  [[nodiscard]] std::string claimant() const override { return "Pesme et al. (2021)"; }

  [[nodiscard]] Extent extent() const override {
    return {members(), training().methods.size(), solution + 2 * features_};
  }

  [[nodiscard]] Unit compute(int member, std::size_t cell) const override {
    const Method method = training().methods[cell];
    Trial trial(setup_, method, settings_, member);
    const Vector start = trial.parameters();
    const auto sample_losses = [&]() -> Vector {  // L_i, whose mean is L
      return network_.terms().front().weight *
             network_.residuals(trial.parameters(), 0).cwiseAbs2();
    };
    Unit unit(extent().fields, not_a_number);
    Vector losses = sample_losses(), integrals = losses / 2;
    for (std::size_t i = 0; i < sampled_.size(); ++i) {
      while (trial.step() < sampled_[i] && losses.mean() > tolerance_ && trial.advance()) {
        losses = sample_losses();
        integrals += losses;
      }
      unit[test_curve + i] = network_.test_loss(trial.parameters());
    }
    if (!std::isfinite(trial.loss())) return {0, static_cast<double>(trial.step())};
    integrals = settings_.step_size * (integrals - losses / 2);  // the trapezoidal rule

    const Vector end = network_.solution(trial.parameters());
    unit[converged] = losses.mean() <= tolerance_ ? 1 : 0;
    unit[steps] = static_cast<double>(trial.step());
    unit[l1_norm] = end.lpNorm<1>();
    unit[relative_error] = network_.relative_error(trial.parameters());
    unit[test_loss] = network_.test_loss(trial.parameters());
    std::ranges::copy(end, &unit[solution]);
    if (!predictable_) return unit;

    const Vector logs = shrinkage(method, integrals);
    const Vector effective = start.cwiseProduct(Vector(logs.array().exp()).replicate(2, 1));
    const Vector predicted = mirror_point(network_.samples(), network_.targets(), effective);
    const Vector naive = mirror_point(network_.samples(), network_.targets(), start);
    unit[scale_ratio] = std::exp(logs.mean());
    unit[prediction_error] = (end - predicted).norm() / predicted.norm();
    unit[naive_error] = (end - naive).norm() / naive.norm();
    std::ranges::copy(predicted, &unit[solution + features_]);
    return unit;
  }

  [[nodiscard]] StudyResult report(const Units& units) const override {
    StudyResult result;
    Table table{
        .name = "methods",
        .title = "Where each method ends, as medians over the runs",
        .columns = {"method", "converged", "steps", "l1_norm", "relative_error", "test_loss",
                    "scale_ratio", "prediction_error", "error_without_shrinking"}};
    int unfinished = 0;
    for (std::size_t cell = 0; const Method method : training().methods) {
      const Tally done = Tally::of(units.of(cell, converged));
      unfinished += done.misses().hits;
      auto& row =
          table.rows.emplace_back(std::vector<Cell>{name(method), static_cast<double>(done.hits)});
      for (std::size_t field = steps; field <= naive_error; ++field) {
        row.emplace_back(quantile(units.of(cell, field), 0.5));
      }
      for (const auto& [key, field] : {std::pair{"l1_norm.", l1_norm},
                                       {"relative_error.", relative_error},
                                       {"prediction_errors.", prediction_error}}) {
        result.summary.push_back({key + name(method), quantile(units.of(cell, field), 0.5)});
      }
      ++cell;
    }
    result.summary.insert(
        result.summary.begin(),
        {"prediction_error", median(units, Method::flow, prediction_error).value});
    if (unfinished > 0) {
      result.notices.push_back(fmt::format(
          "{} runs diverged or did not bring the loss down to {:.3g}, and the prediction is only "
          "for those that do. Raise training.steps, or change the step size.",
          unfinished, tolerance_));
    }
    result.tables = {std::move(table), solutions_table(units)};
    result.figures = {
        {.caption = fmt::format(
             "{} runs of each method from the same start, with γ = {:.3g}, until the loss is below "
             "{:.3g}. Curves are medians, and bands hold the middle 80%. The prediction is the "
             "solution of least hyperbolic entropy for the effective α, which each run's own "
             "integrated loss gives. Hollow points use α itself instead.",
             members(), settings_.step_size, tolerance_),
         .panels = {sizes_panel(units), test_panel(units), scatter_panel(units),
                    error_panel(units)}}};
    add_claims(result, units);
    return result;
  }

 private:
  // log(effective α/α) for each feature, from ∫L_i dt. SGD is judged by its closest model.
  [[nodiscard]] Vector shrinkage(Method method, Vector integrals) const {
    if (method == Method::flow) integrals.setConstant(integrals.mean());
    if (method == Method::gd || settings_.rule.batch == batch_all) integrals.setZero();
    const double count = static_cast<double>(integrals.size()) * std::max(settings_.rule.batch, 1);
    return -2 * settings_.step_size / count * (network_.samples().cwiseAbs2() * integrals);
  }

  [[nodiscard]] std::vector<double> values(const Units& units, Method method,
                                           std::size_t field) const {
    const auto& methods = training().methods;
    const auto place = std::ranges::find(methods, method);
    if (place == methods.end()) return {};
    return units.of(static_cast<std::size_t>(place - methods.begin()), field);
  }
  [[nodiscard]] Estimate median(const Units& units, Method method, std::size_t field) const {
    return median_of(values(units, method, field));
  }

  [[nodiscard]] Table solutions_table(const Units& units) const {
    Table table{.name = "solutions",
                .title = "β at the end of each method's first run",
                .columns = {"method", "feature", "beta", "predicted"},
                .detail = true};
    for (std::size_t cell = 0; const Method method : training().methods) {
      const Unit& unit = units.at(0, cell++);
      for (std::size_t j = 0; j < features_ && !unit.empty(); ++j) {
        table.rows.push_back({name(method), static_cast<double>(j + 1), unit[solution + j],
                              unit[solution + features_ + j]});
      }
    }
    return table;
  }

  [[nodiscard]] Panel sizes_panel(const Units& units) const {
    Panel panel{.id = "sizes",
                .title = "Entries of β by size",
                .x = {.label = "rank"},
                .y = log_axis("|β|")};
    for (std::size_t cell = 0; const Method method : training().methods) {
      std::vector<std::vector<double>> by_rank(features_);
      for (std::size_t member = 0; member < members(); ++member) {
        const Unit& unit = units.at(member, cell);
        if (unit.empty() || std::isnan(unit[solution])) continue;
        std::vector<double> sizes(features_);
        for (std::size_t j = 0; j < features_; ++j) sizes[j] = std::abs(unit[solution + j]);
        std::ranges::sort(sizes, std::greater{});
        for (std::size_t j = 0; j < features_; ++j) by_rank[j].push_back(sizes[j]);
      }
      Series& series = panel.series.emplace_back(series_of(method));
      for (std::size_t j = 0; j < features_; ++j) {
        add_spread(series, static_cast<double>(j + 1), by_rank[j]);
      }
      ++cell;
    }
    if (const Index nonzero = (network_.truth().array() != 0).count(); nonzero > 0) {
      panel.markers = {
          vertical(static_cast<double>(nonzero) + 0.5, "true support ends", Style::reference(1))};
    }
    return panel;
  }

  [[nodiscard]] Panel test_panel(const Units& units) const {
    Panel panel{
        .id = "test-loss",
        .title = "Test loss",
        .x = log_axis("step"),
        .y = log_axis("test loss"),
        .note = std::isnan(network_.test_loss(setup_.centre())) ? "There are no test data." : ""};
    double longest = 1;
    for (std::size_t cell = 0; const Method method : training().methods) {
      longest = std::fmax(longest, quantile(units.of(cell, steps), 1));
      panel.series.push_back(spread_over_steps(method, units, cell++, test_curve, sampled_));
    }
    if (longest > 1) panel.x.greatest = longest;
    return panel;
  }

  [[nodiscard]] Panel scatter_panel(const Units& units) const {
    Panel panel{.id = "prediction",
                .title = "The first run's end against the prediction",
                .x = log_axis("predicted |β|"),
                .y = log_axis("|β|"),
                .note = predictable_ ? "" : "There is no prediction for this model."};
    std::vector<double> all;
    for (std::size_t cell = 0; const Method method : training().methods) {
      const Unit& unit = units.at(0, cell++);
      if (unit.empty() || method == Method::gd) continue;
      Series& series = panel.series.emplace_back(series_of(method, Shape::cloud));
      for (std::size_t j = 0; j < features_; ++j) {
        all.push_back(std::abs(unit[solution + features_ + j]));
        add_point(series, all.back(), std::abs(unit[solution + j]));
      }
    }
    const std::vector ends{quantile(all, 0), quantile(all, 1)};
    panel.series.insert(panel.series.begin(),
                        {.label = "equal", .style = Style::guide(), .x = ends, .y = ends});
    return panel;
  }

  [[nodiscard]] Panel error_panel(const Units& units) const {
    Panel panel{.id = "prediction-error",
                .title = "Each run's distance from the prediction",
                .x = log_axis("effective α over α"),
                .y = log_axis("relative distance"),
                .note = predictable_ ? "" : "There is no prediction for this model."};
    for (std::size_t cell = 0; const Method method : training().methods) {
      Series shrunk = series_of(method, Shape::points);
      shrunk.x = units.of(cell, scale_ratio);
      shrunk.y = units.of(cell, prediction_error);
      panel.series.push_back({.shape = Shape::open_points,
                              .style = shrunk.style,
                              .x = shrunk.x,
                              .y = units.of(cell++, naive_error)});
      panel.series.push_back(std::move(shrunk));
    }
    return panel;
  }

  void add_claims(StudyResult& result, const Units& units) const {
    const auto gd = values(units, Method::gd, l1_norm), sgd = values(units, Method::sgd, l1_norm);
    if (!gd.empty() && !sgd.empty()) {
      Tally sparser;
      for (std::size_t i = 0; i < std::min(gd.size(), sgd.size()); ++i) sparser.add(sgd[i] < gd[i]);
      result.claims.push_back(
          {.statement = "From the same start, SGD ends sparser than GD",
           .reported = "a smaller ℓ₁ norm",
           .measured = fmt::format("in {}; medians: GD {:.4g}, SGD {}", sparser.text(),
                                   quantile(gd, 0.5), median_of(sgd).text()),
           .verdict = sparser.majority()});
    }
    for (const Method method : {Method::flow, Method::flow_sample, Method::sgd}) {
      if (!predictable_ || values(units, method, prediction_error).empty()) continue;
      const Estimate error = median(units, method, prediction_error);
      result.claims.push_back(
          {.statement =
               label(method) + " ends within 3% of the point that its effective α predicts",
           .reported = method == Method::sgd ? "proved for the flows only" : "exactly there",
           .measured = "a median relative distance of " + error.text(),
           .verdict = lies_within(error, 0, 0.03),
           .remark = fmt::format("With α itself, the distance is {:.3g}.",
                                 median(units, method, naive_error).value)});
    }
  }

  const DiagonalNetwork& network_;
  std::size_t features_;
  double tolerance_;
  StepSettings settings_;
  std::vector<std::int64_t> sampled_;
  bool predictable_;
};

}  // namespace

Prepare read_implicit_bias(Keys& keys) {
  keys.uses({"methods", "step_size", "members", "steps", "batch", "substeps", "nudge", "nudged"});
  return preparing<ImplicitBias>(keys.number(
      {"tolerance", "Tolerance", "A run ends once its loss is this small."}, 1e-10, {1e-30, 1e6}));
}

}  // namespace pinnscope
