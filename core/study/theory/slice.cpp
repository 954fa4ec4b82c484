#include "core/study/theory/slice.h"

#include <algorithm>
#include <cmath>

#include "core/study/trial.h"
#include "core/support/parallel.h"

namespace pinnscope {
namespace {

// Odd, so that the centre is a node. The trapezoidal rule's error is then about 1e-4.
constexpr std::size_t nodes = 801;

}  // namespace

SlicePoint point_on_slice(const Objective& objective, const StepSettings& settings,
                          const Vector& parameters, Index parameter) {
  const Vector direction = Vector::Unit(parameters.size(), parameter);
  Vector gradient = Vector::Zero(parameters.size());
  add_regularizer_gradient(settings.rule, parameters, gradient);
  SlicePoint point{.slope = gradient[parameter]};
  for (std::size_t index = 0; const Term& term : objective.terms()) {
    const Vector products =
        objective.residuals(parameters, index)
            .cwiseProduct(objective.residual_slopes(parameters, index, direction));
    const Eigen::ArrayXd each =
        2 * term.weight *
        products.reshaped(Eigen::AutoSize, term.points).colwise().sum().transpose();
    point.slope += each.mean();
    if (const int batch = settings.batch_of(term); batch != batch_all) {
      point.variance += (each - each.mean()).square().mean() / batch;
    }
    ++index;
  }
  return point;
}

SliceTable tabulate_slice(const Objective& objective, const StepSettings& settings,
                          const Vector& centre, Index parameter, double reach) {
  SliceTable table{.reach = reach};
  Vector parameters = centre;
  for (const double offset : evenly_spaced(-reach, reach, nodes)) {
    parameters[parameter] = centre[parameter] + offset;
    table.points.push_back(point_on_slice(objective, settings, parameters, parameter));
  }
  return table;
}

Slice::Slice(const SliceTable& table, const StepSettings& settings)
    : reach_(table.reach),
      spacing_(2 * reach_ / static_cast<double>(table.points.size() - 1)),
      substeps_(std::max(settings.rule.substeps, 1)),
      substep_length_(settings.step_size / substeps_),
      offsets_(evenly_spaced(-reach_, reach_, table.points.size())) {
  std::vector<double> rates;
  for (const auto [slope, variance] : table.points) {
    slopes_.push_back(slope);
    diffusions_.push_back(settings.step_size * variance + settings.injected_diffusion());
    rates.push_back(2 * slope / diffusions_.back());
  }
  potential_ = running_integral(rates);
  const double at_centre = potential_[potential_.size() / 2];
  for (double& value : potential_) value -= at_centre;
}

std::vector<double> Slice::running_integral(const std::vector<double>& values) const {
  std::vector<double> sums(values.size());
  for (std::size_t i = 1; i < values.size(); ++i) {
    sums[i] = sums[i - 1] + spacing_ * (values[i - 1] + values[i]) / 2;
  }
  return sums;
}

double Slice::interpolated(const std::vector<double>& values, double offset) const {
  const double place = (offset + reach_) / spacing_;
  if (!(place > 0)) return values.front();
  if (place >= static_cast<double>(values.size() - 1)) return values.back();
  const auto below = static_cast<std::size_t>(place);
  return values[below] + (place - static_cast<double>(below)) * (values[below + 1] - values[below]);
}

std::vector<double> Slice::normalised(std::vector<double> weights) const {
  const double total = running_integral(weights).back();
  for (double& weight : weights) weight /= total;
  return weights;
}

std::vector<double> Slice::wkb_density() const {
  std::vector<double> weights = potential_;
  for (double& weight : weights) weight = std::exp(-weight);
  return normalised(std::move(weights));
}

std::vector<double> Slice::exact_density() const {
  std::vector<double> weights = wkb_density();
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i] /= diffusions_[i];
  return normalised(std::move(weights));
}

double Slice::mass(const std::vector<double>& density, double from, double to) const {
  const std::vector<double> sums = running_integral(density);
  return interpolated(sums, to) - interpolated(sums, from);
}

// The solution of ½DT″ − L′T′ = −1 with T = 0 at both ends, by its Green's function in the scale
// s = ∫exp(φ).
double Slice::mean_exit_time() const {
  std::vector<double> values = potential_;
  for (double& value : values) value = std::exp(value);
  const std::vector<double> scale = running_integral(values);
  const double start = scale[scale.size() / 2], whole = scale.back();
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double green = std::min(scale[i], start) * (whole - std::max(scale[i], start)) / whole;
    values[i] = green * 2 / (values[i] * diffusions_[i]);
  }
  return running_integral(values).back();
}

// The drift is taken by Heun's rule: with Euler's, the variance would be too large by hL″/2, and an
// exit time grows exponentially with that.
double Slice::Walker::substep() {
  const auto batch = static_cast<std::int64_t>(normals_.size());
  const auto place = static_cast<std::size_t>(substeps_ % batch);
  if (place == 0) {
    throw_if_cancelled();
    random_.fill_normal({.step = substeps_ / batch}, normals_);
  }
  ++substeps_;
  const double length = slice_.substep_length_;
  const double diffusion = slice_.interpolated(slice_.diffusions_, offset_);
  const double slope = slice_.interpolated(slice_.slopes_, offset_);
  const double guess = offset_ - length * slope + std::sqrt(diffusion * length) * normals_[place];
  offset_ = guess - length / 2 * (slice_.interpolated(slice_.slopes_, guess) - slope);
  return diffusion;
}

void Slice::Walker::advance() {
  for (int i = 0; i < slice_.substeps_; ++i) substep();
}

bool Slice::Walker::advance_inside() {
  const double reach = slice_.reach_;
  for (int i = 0; i < slice_.substeps_; ++i) {
    const double before = offset_, variance = substep() * slice_.substep_length_;
    if (!(std::abs(offset_) < reach)) return false;
    const double end = before + offset_ > 0 ? reach : -reach;
    const double twice_product = 2 * (end - before) * (end - offset_);
    if (twice_product > 25 * variance) continue;  // a chance below 1e-10
    double uniform = 0;
    random_.fill_uniform({.step = substeps_, .part = 1}, {&uniform, 1});
    if (uniform < std::exp(-twice_product / variance)) return false;
  }
  return true;
}

// An exit happened somewhere within the last substep, so half of that one counts.
double Slice::Walker::exit_time() const {
  return (static_cast<double>(substeps_) - 0.5) * slice_.substep_length_;
}

}  // namespace pinnscope
