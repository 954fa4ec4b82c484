#include "core/study/statistics.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

#include "core/support/types.h"

namespace pinnscope {
namespace {

constexpr double normal_975 = 1.959963984540054;

using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

double student_quantile(std::size_t count, double share) {
  const boost::math::students_t_distribution<double, InDoubles> law(static_cast<double>(count - 1));
  return boost::math::quantile(law, share);
}

Eigen::Map<const Vector> as_vector(std::span<const double> values) {
  return {values.data(), static_cast<Index>(values.size())};
}

// A copy is aligned, so that the order of a sum does not depend on where the values lie in memory.
Vector centred(std::span<const double> values) {
  const Vector copy = as_vector(values);
  return copy.array() - copy.mean();
}

void sort_numbers(std::vector<double>& values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  std::ranges::sort(values);
}

}  // namespace

Estimate Estimate::normal(double value, double error) {
  return {value, value - normal_975 * error, value + normal_975 * error, error};
}

Estimate Estimate::times(double factor) const {
  return {value * factor, low * factor, high * factor, error * factor};
}

Estimate Estimate::plus(double shift) const {
  return {value + shift, low + shift, high + shift, error};
}

std::string Estimate::text() const {
  if (std::isnan(value)) return "not defined";
  if (std::isnan(low) || (std::isinf(low) && std::isinf(high))) return display(value);
  return fmt::format("{} [{}, {}]", display(value), display(low), display(high));
}

double correlation(std::span<const double> x, std::span<const double> y) {
  const auto constant = [](std::span<const double> values) {
    return std::ranges::min(values) == std::ranges::max(values);
  };
  if (x.size() < 3 || constant(x) || constant(y)) return not_a_number;
  const Vector first = centred(x), second = centred(y);
  return first.dot(second) / (first.norm() * second.norm());
}

Estimate mean_of(std::span<const double> values) {
  if (values.empty()) return {};
  const double mean = Vector(as_vector(values)).mean();
  if (values.size() == 1) return {.value = mean};
  const auto count = static_cast<double>(values.size());
  const double error = centred(values).norm() / std::sqrt(count * (count - 1));
  const double reach = student_quantile(values.size(), 0.975) * error;
  return {mean, mean - reach, mean + reach, error};
}

Estimate median_of(std::vector<double> values) {
  sort_numbers(values);
  if (values.empty()) return {};
  Estimate median{.value = quantile(values, 0.5), .low = -infinity, .high = infinity};
  if (values.size() < 6) return median;  // even their whole range covers less than 95%
  // The number of values below the true median is binomial. Boost rounds this quantile outwards.
  const boost::math::binomial_distribution<double, InDoubles> below(
      static_cast<double>(values.size()), 0.5);
  const auto rank = static_cast<std::size_t>(boost::math::quantile(below, 0.025));
  median.low = values[rank];
  median.high = values[values.size() - 1 - rank];
  return median;
}

Estimate difference_of(const Estimate& first, const Estimate& second) {
  return Estimate::normal(first.value - second.value, std::hypot(first.error, second.error));
}

Estimate ratio_of(const Estimate& above, const Estimate& below) {
  const double ratio = above.value / below.value;
  const double spread = std::hypot(above.error / above.value, below.error / below.value);
  const double factor = std::exp(normal_975 * spread);
  return {ratio, ratio / factor, ratio * factor, ratio * spread};
}

Estimate slope_of_log(std::span<const double> x, std::span<const Estimate> y) {
  if (x.size() < 2) return {};
  const Vector offsets = centred(x);
  double slope = 0, variance = 0;
  for (std::size_t i = 0; i < y.size(); ++i) {
    const double weight = offsets[static_cast<Index>(i)] / offsets.squaredNorm();
    slope += weight * std::log(y[i].value);
    variance += std::pow(weight * y[i].error / y[i].value, 2);
  }
  return Estimate::normal(slope, std::sqrt(variance));
}

std::vector<double> fitted_line(std::span<const double> x, std::span<const Estimate> y,
                                double slope) {
  double middle = 0;
  for (const Estimate& one : y) middle += std::log(one.value) / static_cast<double>(y.size());
  const Vector line = (middle + slope * centred(x).array()).exp();
  return {line.begin(), line.end()};
}

Tally Tally::of(std::span<const double> flags) {
  Tally tally;
  for (const double flag : flags) tally.add(flag != 0);
  return tally;
}

void Tally::add(bool hit) {
  hits += hit ? 1 : 0;
  ++count;
}

Estimate Tally::share() const {
  if (count == 0) return {};
  const double n = count, share = hits / n, z_squared = normal_975 * normal_975;
  const double centre = (hits + z_squared / 2) / (n + z_squared);
  const double reach = normal_975 * std::sqrt(hits * (1 - share) + z_squared / 4) / (n + z_squared);
  return {share, hits == 0 ? 0 : centre - reach, hits == count ? 1 : centre + reach,
          std::sqrt(share * (1 - share) / n)};
}

Finding Tally::majority() const { return exceeds(share(), 0.5); }

std::string Tally::text() const {
  const Estimate percent = share().times(100);
  const int decimals = count > 200 ? 1 : 0;
  return fmt::format("{} of {} [{:.{}f}%, {:.{}f}%]", hits, count, percent.low, decimals,
                     percent.high, decimals);
}

Finding exceeds(const Estimate& estimate, double least) {
  if (estimate.low > least) return Finding::holds;
  return estimate.high <= least ? Finding::fails : Finding::inconclusive;
}

Finding lies_within(const Estimate& estimate, double least, double greatest) {
  if (estimate.low >= least && estimate.high <= greatest) return Finding::holds;
  return estimate.high < least || estimate.low > greatest ? Finding::fails : Finding::inconclusive;
}

void Agreement::compare(const Estimate& measured, double exact) {
  const double deviation = std::abs(measured.value - exact) / measured.error;
  if (!std::isfinite(deviation)) return;
  worst_ = std::max(worst_, deviation);
  ++count_;
}

Finding Agreement::verdict(std::size_t runs) const {
  if (count_ == 0 || runs < 10)
    return Finding::inconclusive;  // the errors themselves are too rough
  return worst_ <= student_quantile(runs, 1 - 0.005 / count_) ? Finding::holds : Finding::fails;
}

std::string Agreement::text() const {
  if (count_ == 0) return "nothing to compare";
  return fmt::format("at most {:.1f} standard errors apart, in {} comparisons", worst_, count_);
}

}  // namespace pinnscope
