#include "core/study/stability/solutions.h"

#include <cmath>

#include "core/model/region.h"
#include "core/model/solution.h"
#include "core/study/trial.h"

namespace pinnscope {
namespace {

constexpr std::size_t profile_points = 201;

// The jackknife's estimate, from the values that leave out one run each.
Estimate jackknife(double value, std::span<const double> left_out) {
  const Estimate spread = mean_of(left_out);
  const double error = spread.error * (static_cast<double>(left_out.size()) - 1);
  // These quantities are positive, so the interval is drawn in the logarithm.
  return value > 0 ? ratio_of({.value = value, .error = error}, {.value = 1, .error = 0})
                   : Estimate::normal(value, error);
}

}  // namespace

Solutions::Solutions(const Setup& setup) : setup_(setup) {
  const Objective& objective = setup.precise_objective();
  truth_ = objective.truth().size() > 0 ? objective.truth() : objective.solution(setup.centre());
  const Fields* pinn = fields_of(objective);
  if (pinn == nullptr) {
    const auto count = static_cast<std::size_t>(truth_.size());
    positions_ = evenly_spaced(1, static_cast<double>(count), count);
    true_profile_ = truth_;
    axis_ = "feature";
    quantity_ = "β";
    return;
  }
  const auto domain = pinn->domain();
  line_.resize(profile_points, static_cast<Index>(domain.size()));
  for (Index axis = 0; const Interval& side : domain) {
    line_.col(axis++) = Vector::LinSpaced(profile_points, side.low, side.high);
  }
  line_ = Matrix(line_(Region(pinn->parts().problem).rows_inside(line_), Eigen::indexing::all));
  if (line_.rows() < 2)
    throw InputError(
        "the domain's diagonal, along which this study draws the solution, misses the region");
  positions_.assign(line_.col(0).begin(), line_.col(0).end());
  true_profile_ = pinn->exact_of(pinn->unknowns()[0], line_);
  if (true_profile_.size() == 0) true_profile_ = profile(setup.centre());
  axis_ = domain.front().name + (domain.size() > 1 ? ", along the domain's diagonal" : "");
  quantity_ = pinn->unknowns().front();
}

std::vector<std::string> Solutions::notices() const {
  if (setup_.precise_objective().truth().size() > 0) return {};
  return {"The true solution is not known, so errors are measured against the minimizer's."};
}

Vector Solutions::profile(const Vector& parameters) const {
  const Objective& objective = setup_.precise_objective();
  return line_.size() > 0 ? Solution(*fields_of(objective), parameters)
                                .values(fields_of(objective)->unknowns()[0], line_)
                          : objective.solution(parameters);
}

Ensemble Solutions::of(const Units& units, std::size_t cell, std::string label, Style style) const {
  Ensemble ensemble{.label = std::move(label), .style = style};
  const Objective& objective = setup_.precise_objective();
  const Index size = objective.parameter_count();
  std::vector<Vector> ends;
  for (std::size_t member = 0; member < units.members(); ++member) {
    const Unit& unit = units.at(member, cell);
    if (unit.empty()) continue;
    if (std::isnan(unit.back())) {
      ++ensemble.diverged;
    } else {
      ends.emplace_back(Eigen::Map<const Vector>(unit.data() + unit.size() - size, size));
    }
  }
  ensemble.runs = ends.size();
  const auto runs = static_cast<double>(ends.size());
  ensemble.profile_mean = Vector::Constant(true_profile_.size(), not_a_number);
  ensemble.profile_variance = ensemble.profile_mean;
  if (ends.empty()) return ensemble;

  // Two passes, since keeping every solution would take runs × test points of memory. Both work on
  // differences from the truth, which keeps the digits of errors near rounding level.
  Vector mean = Vector::Zero(truth_.size()), mean_profile = Vector::Zero(true_profile_.size());
  for (const Vector& end : ends) {
    mean += (objective.solution(end) - truth_) / runs;
    mean_profile += (profile(end) - true_profile_) / runs;
  }
  std::vector<double> errors_without, squares;
  Vector profile_squares = Vector::Zero(true_profile_.size());
  for (const Vector& end : ends) {
    const Vector error = objective.solution(end) - truth_;
    ensemble.errors.push_back(error.norm() / truth_.norm());
    errors_without.push_back((runs * mean - error).norm() / (runs - 1) / truth_.norm());
    squares.push_back((error - mean).array().square().mean() * runs / (runs - 1));
    profile_squares += (profile(end) - true_profile_ - mean_profile).cwiseAbs2();
  }
  ensemble.error_of_mean = jackknife(mean.norm() / truth_.norm(), errors_without);
  ensemble.variance = mean_of(squares);
  ensemble.profile_mean = mean_profile;
  ensemble.profile_variance = profile_squares / (runs - 1);
  return ensemble;
}

Series Solutions::band(const Ensemble& ensemble, const Vector& baseline) const {
  Series series{.label = ensemble.label, .style = ensemble.style};
  for (Index i = 0; const double position : positions_) {
    const double mean = baseline[i] + ensemble.profile_mean[i];
    const double deviation = std::sqrt(ensemble.profile_variance[i++]);
    add_point(series, position, {mean, mean - deviation, mean + deviation});
  }
  return series;
}

Panel Solutions::solution_panel(std::span<const Ensemble> ensembles) const {
  Panel panel{.id = "solution",
              .title = "Mean solution ± one standard deviation",
              .x = {.label = axis_, .link = "position"},
              .y = {.label = quantity_}};
  for (const Ensemble& ensemble : ensembles) panel.series.push_back(band(ensemble, true_profile_));
  panel.series.push_back({.label = "true solution",
                          .style = Style::reference(1),
                          .x = positions_,
                          .y = {true_profile_.begin(), true_profile_.end()}});
  return panel;
}

Panel Solutions::error_panel(std::span<const Ensemble> ensembles) const {
  Panel panel{.id = "error",
              .title = "Mean error ± one standard deviation",
              .x = {.label = axis_, .link = "position"},
              .y = {.label = quantity_ + " − true " + quantity_}};
  const Vector zero = Vector::Zero(true_profile_.size());
  for (const Ensemble& ensemble : ensembles) panel.series.push_back(band(ensemble, zero));
  return panel;
}

Panel Solutions::variance_panel(std::span<const Ensemble> ensembles) const {
  Panel panel{.id = "variance",
              .title = "Variance between runs",
              .x = {.label = axis_, .link = "position"},
              .y = loss_axis(setup_, "variance of " + quantity_)};
  for (const Ensemble& ensemble : ensembles) {
    const Vector& variance = ensemble.profile_variance;
    panel.series.push_back({.label = ensemble.label,
                            .style = ensemble.style,
                            .x = positions_,
                            .y = {variance.begin(), variance.end()}});
  }
  return panel;
}

Table Solutions::profile_table(std::span<const Ensemble> ensembles) const {
  Table table{.name = "profiles",
              .title = "The solutions along the profile",
              .columns = {"ensemble", "position", "truth", "mean_error", "variance"},
              .detail = true};
  for (const Ensemble& ensemble : ensembles) {
    for (Index i = 0; i < true_profile_.size(); ++i) {
      table.rows.push_back({ensemble.label, positions_[static_cast<std::size_t>(i)],
                            true_profile_[i], ensemble.profile_mean[i],
                            ensemble.profile_variance[i]});
    }
  }
  return table;
}

Table Solutions::error_table() {
  return {.name = "errors",
          .title = "Relative error of the mean solution, with its 95% interval, and of single runs",
          .columns = {"method", "step_size", "error_of_mean", "low", "high", "run_median",
                      "run_p10", "run_p90", "variance", "diverged"}};
}

void Solutions::add_row(Table& table, Method method, double step_size, const Ensemble& ensemble) {
  const Estimate& error = ensemble.error_of_mean;
  table.rows.push_back({name(method), step_size, error.value, error.low, error.high,
                        quantile(ensemble.errors, 0.5), quantile(ensemble.errors, 0.1),
                        quantile(ensemble.errors, 0.9), ensemble.variance.value,
                        static_cast<double>(ensemble.diverged)});
}

bool Solutions::at_rounding_level(const Ensemble& ensemble) const {
  return quantile(ensemble.errors, 1) <= std::sqrt(setup_.rounding_loss());
}

Estimate Solutions::error_ratio(const Ensemble& first, const Ensemble& second) const {
  if (at_rounding_level(first) && at_rounding_level(second)) return Estimate::normal(1, 0);
  return ratio_of(first.error_of_mean, second.error_of_mean);
}

}  // namespace pinnscope
