// The law that SGD and the SDE settle into around a minimizer, against the predicted one.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/study/theory/slice.h"
#include "core/study/theory/theory_plan.h"

namespace pinnscope {
namespace {

constexpr std::array methods{Method::sgd, Method::sde};
constexpr std::size_t sgd = 0, sde = 1;
constexpr std::size_t starts = 3;
constexpr double start_distance = 10;  // in predicted standard deviations
constexpr std::size_t cloud_points = 8, density_points = 40, bins = 21;
constexpr double histogram_reach = 3.5;  // in standard deviations

// A cell is a method. Member k begins at start k mod 3, and averages over the last two thirds.
class InvariantMeasure final : public TheoryPlan {
  enum Field : std::uint8_t {
    mean_excess,
    cloud,                                 // pairs of coordinates
    excess = cloud + 2 * cloud_points,     // at each of curve_steps_
    average = excess + density_points,     // of the excess so far, at each of average_steps_
    histogram = average + density_points,  // the share of the slice's states in each bin
    field_count = histogram + bins,
  };

 public:
  InvariantMeasure(const Setup& setup, Index parameter) : TheoryPlan(setup), parameter_(parameter) {
    require_small_model();
    settings_ = settings_at(setup_.step_size());
    move_to_noisy_minimizer(training().rule);
    steps_ = std::max<std::int64_t>(training().steps, 3 * cloud_points);
    settling_ = steps_ / 3;
    curve_steps_ = sampled_steps(steps_, density_points);
    average_steps_ = sampled_steps(steps_ - settling_, density_points);
    const StationaryLaw law = checked_law(settings_, time_of(settling_));
    least_loss_ = objective().loss(setup_.centre());
    predicted_ = Landscape(objective(), settings_).diffusion(setup_.centre()).trace() / 4;
    linearised_ = law.excess_loss(settings_.step_size);
    if (const double stiffness = settings_.step_size * law.curvatures()[0]; stiffness > 0.5) {
      notices_.push_back(fmt::format(
          "ηλ is {:.3g}, and the SDE describes SGD only where that is small.", stiffness));
    }

    const Matrix covariance = law.covariance();
    const Index last = covariance.rows() - 1;
    const std::array plane{Index{0}, std::min<Index>(1, last)};
    plane_ = law.directions()(Eigen::indexing::all, plane);
    plane_covariance_ = covariance(plane, plane);
    for (const Index along : {Index{0}, last / 2, last}) {
      const double sign = starts_.size() % 2 == 0 ? 1 : -1;
      starts_.emplace_back(setup_.centre() + sign * start_distance *
                                                 std::sqrt(covariance(along, along)) *
                                                 law.directions().col(along));
    }
    const double deviation = slice_deviation(settings_, parameter_);
    reach_ = histogram_reach * deviation;
    slice_.emplace(
        tabulate_slice(objective(), settings_, setup_.centre(), parameter_, 8 * deviation),
        settings_);
  }

  [[nodiscard]] std::string setting() const override {
    return fmt::format("{}, η = {:.4g}", Plan::setting(), settings_.step_size);
  }

  [[nodiscard]] Extent extent() const override { return {members(), methods.size(), field_count}; }

  [[nodiscard]] Unit compute(int member, std::size_t cell) const override {
    Unit unit(field_count, not_a_number);
    Trial trial(setup_, methods[cell], settings_,
                starts_[static_cast<std::size_t>(member) % starts], member);
    const std::int64_t cloud_stride =
        (steps_ - settling_) / static_cast<std::int64_t>(cloud_points);
    std::size_t curves = 0, averages = 0, clouds = 0;
    double sum = 0;
    for (std::int64_t step = 1; step <= steps_; ++step) {
      trial.advance();
      const std::int64_t settled = step - settling_;
      const bool on_curve = curves < curve_steps_.size() && step == curve_steps_[curves];
      if (!on_curve && settled <= 0) continue;
      const double now = trial.loss() - least_loss_;
      if (on_curve) unit[excess + curves++] = now;
      if (settled <= 0) continue;
      sum += now;
      unit[mean_excess] = sum / static_cast<double>(settled);
      if (settled == average_steps_[averages]) unit[average + averages++] = unit[mean_excess];
      if (settled % cloud_stride == 0 && clouds < cloud_points && !trial.diverged()) {
        const Vector offset = trial.parameters() - setup_.centre();
        unit[cloud + 2 * clouds] = plane_.col(0).dot(offset);
        unit[cloud + 2 * clouds++ + 1] = plane_.col(1).dot(offset);
      }
    }
    fill_histogram(std::span(unit).subspan(histogram), methods[cell], member);
    return unit;
  }

  [[nodiscard]] StudyResult report(const Units& units) const override {
    StudyResult result{.summary = {{"excess_loss.predicted", predicted_},
                                   {"excess_loss.linearised_sgd", linearised_}}};
    Table table{.name = "excess_loss",
                .title = "The long-run loss above L(θ*), with its 95% interval",
                .columns = {"method", "excess", "low", "high", "predicted", "ratio"}};
    for (std::size_t cell = 0; const Method method : methods) {
      const Estimate mean = mean_of(units.of(cell++, mean_excess));
      result.summary.push_back({"excess_loss." + name(method), mean.value});
      table.rows.push_back(
          {name(method), mean.value, mean.low, mean.high, predicted_, mean.value / predicted_});
      result.claims.push_back(
          {.statement =
               fmt::format("The long-run excess loss of {}{} is within 12% of the prediction",
                           method == Method::sde ? "the " : "", label(method)),
           .reported = "tr(ηΣ + vI)/4 = " + display(predicted_),
           .measured = fmt::format("{}, a ratio of {:.3f}", mean.text(), mean.value / predicted_),
           .verdict = lies_within(mean.times(1 / predicted_), 0.88, 1.12),
           .remark =
               method == Method::sgd
                   ? fmt::format(
                         "Allowing for its finite step, linearised SGD gives a ratio of {:.3f}.",
                         linearised_ / predicted_)
                   : ""});
      result.claimants[result.claims.back().statement] = "Laplace's method";
    }
    result.summary.push_back({"least_loss", least_loss_});
    result.tables.push_back(std::move(table));
    add_ergodicity(result, units);
    Panel density = density_panel(result, units);
    result.figures = {
        {.caption = fmt::format(
             "{} runs of {} steps, shared among three distant starts. Their late states lie under "
             "the SDE's predicted Gaussian. The averages are the SDE's, over the runs from each "
             "start and over the time of one such run. The density is that of parameter {} when it "
             "moves alone. Bands and bars are 95% intervals.",
             members(), steps_, parameter_ + 1),
         .panels = {cloud_panel(units), ensemble_panel(units), average_panel(units),
                    std::move(density)}}};
    return result;
  }

 private:
  [[nodiscard]] double time_of(std::int64_t step) const {
    return static_cast<double>(step) * settings_.step_size;
  }
  [[nodiscard]] double bin_width() const { return 2 * reach_ / bins; }

  void fill_histogram(std::span<double> shares, Method method, int member) const {
    std::ranges::fill(shares, 0);
    // Its own random numbers, apart from those of the runs in every parameter.
    const int stream = training().members + member;
    Trial trial(setup_, Method::sgd, settings_, setup_.centre(), stream);
    Slice::Walker walker(*slice_, setup_.random(stream));
    for (std::int64_t step = 1; step <= steps_; ++step) {
      if (method == Method::sde) walker.advance();
      const double offset = method == Method::sde
                                ? walker.offset()
                                : advance_on_slice(trial, setup_.centre(), parameter_);
      const double place = (offset + reach_) / bin_width();
      if (step <= settling_ || !(place >= 0 && place < bins)) continue;
      shares[static_cast<std::size_t>(place)] += 1 / static_cast<double>(steps_ - settling_);
    }
  }

  [[nodiscard]] static Estimate mean_from(const Units& units, std::size_t start,
                                          std::size_t field) {
    std::vector<double> values;
    for (std::size_t member = start; member < units.members(); member += starts) {
      if (const Unit& unit = units.at(member, sde); !unit.empty()) values.push_back(unit[field]);
    }
    return mean_of(values);
  }

  [[nodiscard]] Estimate ensemble_average(const Units& units) const {
    return mean_of(units.of(sde, excess + curve_steps_.size() - 1));
  }

  void add_ergodicity(StudyResult& result, const Units& units) const {
    Table table{.name = "averages",
                .title = "The SDE's excess loss, averaged over time and over the ensemble",
                .columns = {"average", "excess", "low", "high"}};
    const Estimate ensemble = ensemble_average(units);
    table.rows.push_back(
        {"ensemble, at the last step", ensemble.value, ensemble.low, ensemble.high});
    Agreement agreement;
    for (std::size_t start = 0; start < starts; ++start) {
      const Estimate mean = mean_from(units, start, mean_excess);
      table.rows.push_back(
          {fmt::format("time, from start {}", start + 1), mean.value, mean.low, mean.high});
      agreement.compare(difference_of(mean, ensemble), 0);
      agreement.compare(difference_of(mean, mean_from(units, (start + 1) % starts, mean_excess)),
                        0);
    }
    result.tables.push_back(std::move(table));
    result.claims.push_back(
        {.statement = "Time averages agree with the ensemble average, whatever the start",
         .reported = "one ergodic invariant measure (Proposition 4)",
         .measured = agreement.text(),
         .verdict = agreement.verdict(members() / starts),
         .remark = "All starts lie in one basin; other minimizers are not visited in this time."});
  }

  [[nodiscard]] Panel cloud_panel(const Units& units) const {
    Panel panel{.id = "cloud",
                .title = "Long-run states",
                .x = {.label = "offset along the sharpest direction"},
                .y = {.label = "offset along the second"}};
    for (std::size_t cell = 0; const Method method : methods) {
      Series& series = panel.series.emplace_back(series_of(method, Shape::cloud));
      for (std::size_t i = 0; i < cloud_points; ++i) {
        const auto x = units.of(cell, cloud + 2 * i), y = units.of(cell, cloud + 2 * i + 1);
        for (std::size_t k = 0; k < std::min<std::size_t>(x.size(), 250); ++k) {
          add_point(series, x[k], y[k]);
        }
      }
      ++cell;
    }
    // The Cholesky factor of the covariance maps a circle to the ellipse.
    const double across = std::sqrt(plane_covariance_(0, 0)),
                 shear = plane_covariance_(0, 1) / across;
    const double up = std::sqrt(std::max(0.0, plane_covariance_(1, 1) - shear * shear));
    for (const int percent : {50, 95}) {
      Series& ellipse =
          panel.series.emplace_back(Series{.label = fmt::format("predicted {}%", percent),
                                           .shape = Shape::path,
                                           .style = Style::reference(percent == 50 ? 1 : 0)});
      const double radius = std::sqrt(-2 * std::log(1 - percent / 100.0));
      for (const double angle : evenly_spaced(0, 2 * std::numbers::pi, 121)) {
        add_point(ellipse, radius * across * std::cos(angle),
                  radius * (shear * std::cos(angle) + up * std::sin(angle)));
      }
    }
    return panel;
  }

  [[nodiscard]] static Series start_series(std::size_t start) {
    return {.label = fmt::format("start {}", start + 1),
            .style = Style::category(static_cast<int>(start) + 1)};
  }

  [[nodiscard]] Panel ensemble_panel(const Units& units) const {
    Panel panel{.id = "ensemble-average",
                .title = "Ensemble average",
                .x = log_axis("time"),
                .y = log_axis("L − L(θ*)"),
                .markers = {horizontal(predicted_, "predicted")}};
    for (std::size_t start = 0; start < starts; ++start) {
      Series& series = panel.series.emplace_back(start_series(start));
      for (std::size_t i = 0; i < curve_steps_.size(); ++i) {
        add_point(series, time_of(curve_steps_[i]), mean_from(units, start, excess + i));
      }
    }
    return panel;
  }

  [[nodiscard]] Panel average_panel(const Units& units) const {
    Panel panel{.id = "time-average",
                .title = "Time average of single runs",
                .x = log_axis("time averaged over"),
                .y = {.label = "L − L(θ*)", .least = 0},
                .markers = {horizontal(predicted_, "predicted")}};
    Series& ensemble =
        panel.series.emplace_back(Series{.label = "ensemble average", .style = Style::guide()});
    for (const std::int64_t step : {average_steps_.front(), average_steps_.back()}) {
      add_point(ensemble, time_of(step), ensemble_average(units));
    }
    for (std::size_t start = 0; start < std::min(starts, members()); ++start) {
      Series& series = panel.series.emplace_back(start_series(start));
      const Unit& unit = units.at(start, sde);
      for (std::size_t i = 0; i < average_steps_.size() && !unit.empty(); ++i) {
        add_point(series, time_of(average_steps_[i]), unit[average + i]);
      }
    }
    return panel;
  }

  // Also adds its table and its claims.
  [[nodiscard]] Panel density_panel(StudyResult& result, const Units& units) const {
    const std::vector<double> exact = slice_->exact_density(), wkb = slice_->wkb_density();
    Table table{.name = "slice",
                .title = "The density on the slice, averaged over each bin",
                .columns = {"offset", "exact", "wkb", "sde", "sde_error", "sgd", "sgd_error"},
                .detail = true};
    Series sgd_points = series_of(Method::sgd, Shape::points);
    Series sde_points = series_of(Method::sde, Shape::points);
    Agreement agreement;
    double distance = 0;
    for (std::size_t bin = 0; bin < bins; ++bin) {
      const double width = bin_width(), from = -reach_ + static_cast<double>(bin) * width;
      const double expected = slice_->mass(exact, from, from + width) / width;
      const double approximate = slice_->mass(wkb, from, from + width) / width;
      const Estimate of_sde = mean_of(units.of(sde, histogram + bin)).times(1 / width);
      const Estimate of_sgd = mean_of(units.of(sgd, histogram + bin)).times(1 / width);
      agreement.compare(of_sde, expected);
      distance += std::abs(expected - approximate) * width / 2;
      add_point(sde_points, from + width / 2, of_sde);
      add_point(sgd_points, from + width / 2, of_sgd);
      table.rows.push_back({from + width / 2, expected, approximate, of_sde.value, of_sde.error,
                            of_sgd.value, of_sgd.error});
    }
    result.tables.push_back(std::move(table));
    result.summary.push_back({"slice.worst_deviation", agreement.worst()});
    result.summary.push_back({"slice.wkb_distance", distance});
    result.claims.push_back({.statement = "On the slice, the SDE's histogram is the exact density",
                             .reported = "exp(−∫2L′/D)/D",
                             .measured = agreement.text(),
                             .verdict = agreement.verdict(members())});
    result.claimants[result.claims.back().statement] = "the SDE's theory";
    result.claims.push_back(
        {.statement = "On the slice, the WKB density misplaces under 5% of the mass",
         .reported = "exp(S₀/β), for small β",
         .measured = fmt::format("{:.2g}%, by quadrature", 100 * distance),
         .verdict = lies_within(Estimate::normal(distance, 0), 0, 0.05),
         .remark = "It lacks the factor 1/D, which matters less as β shrinks."});
    return {.id = "slice",
            .title = "One parameter alone",
            .x = {.label = fmt::format("offset of parameter {}", parameter_ + 1),
                  .least = -reach_,
                  .greatest = reach_},
            .y = {.label = "density", .least = 0},
            .series = {
                {.label = "exact", .style = Style::reference(), .x = slice_->offsets(), .y = exact},
                {.label = "WKB", .style = Style::reference(1), .x = slice_->offsets(), .y = wkb},
                std::move(sgd_points),
                std::move(sde_points)}};
  }

  Index parameter_;
  StepSettings settings_;
  std::int64_t steps_ = 0, settling_ = 0;
  std::vector<std::int64_t> curve_steps_, average_steps_;
  double least_loss_ = 0, predicted_ = 0, linearised_ = 0, reach_ = 0;
  Matrix plane_, plane_covariance_;
  std::vector<Vector> starts_;
  std::optional<Slice> slice_;
};

}  // namespace

Prepare read_invariant_measure(Keys& keys) {
  keys.uses({"start", "step_size", "members", "steps", "batch", "substeps"});
  return preparing<InvariantMeasure>(read_slice(keys));
}

}  // namespace pinnscope
