#include "core/accuracy/data_fit.h"

#include <fmt/format.h>

#include <numeric>
#include <set>

#include "core/numerics/symmetric.h"
#include "core/support/number_text.h"

namespace pinnscope {
namespace {

constexpr Index most_parameters = 2500, most_leverages = 100, most_neighbours = 1500;
// In standard deviations. Noise passes it in one fit of two thousand.
constexpr double clear_pattern = 3.3;
// Of the unknown's size. Below it the pattern may be the network's own error.
constexpr double least_misfit = 1e-4;

double share_of(const Term& term) { return term.weight / static_cast<double>(term.points); }

// One measured quantity: a residual of a term of data, at the points that have a value.
struct Measured {
  std::size_t term = 0;
  Index residual = 0;
  std::vector<Index> rows;
  Vector misses;
};

std::vector<Measured> measured_in(const Fields& fields, const Vector& parameters) {
  std::vector<Measured> all;
  for (std::size_t term = 0; term < fields.terms().size(); ++term) {
    if (!fields.parts().problem.terms[term].is_data() || fields.terms()[term].weight == 0) continue;
    const Matrix misses = fields.residuals(parameters, term)
                              .reshaped(fields.residuals_per_point(term), Eigen::AutoSize);
    for (Index k = 0; k < misses.rows(); ++k) {
      const std::vector<Index> rows =
          indices_where(misses.cols(), [&](Index row) { return misses(k, row) != 0; });
      all.push_back({term, k, rows, misses(k, rows).transpose()});
    }
  }
  return all;
}

// The linearised fit, in the last of the parameters if there are too many.
class LinearFit {
 public:
  LinearFit(const Fields& fields, const Vector& parameters)
      : fields_(fields),
        parameters_(parameters),
        size_(std::min(parameters.size(), most_parameters)) {
    Symmetric gram;
    gram.clear(size_);
    for (std::size_t term = 0; term < fields.terms().size(); ++term) {
      const Index count = fields.terms()[term].points;
      for (Index first = 0; first < count; first += 256) {
        std::vector<std::uint32_t> points(
            static_cast<std::size_t>(std::min<Index>(256, count - first)));
        std::iota(points.begin(), points.end(), static_cast<std::uint32_t>(first));
        gram.add_gram(fields.jacobian(parameters, term, points).bottomRows(size_),
                      std::sqrt(share_of(fields.terms()[term])));
      }
    }
    double damping = 1e-15 * gram.lower().diagonal().maxCoeff();
    while (std::isnormal(damping) && !factor_.factor(gram, damping)) damping *= 4;
    usable_ = std::isnormal(damping);
  }

  [[nodiscard]] bool usable() const { return usable_; }

  // How many of the measurements the fit has used up: the sum of their leverages.
  [[nodiscard]] double freedom_of(const Measured& measured) const {
    const Index count = std::ssize(measured.rows), taken = std::min(count, most_leverages);
    double sum = 0;
    for (Index i = 0; i < taken; ++i) {
      const auto row = static_cast<std::uint32_t>(measured.rows.begin()[i * count / taken]);
      const Vector slopes = fields_.jacobian(parameters_, measured.term, {&row, 1})
                                .col(measured.residual)
                                .tail(size_);
      sum += slopes.dot(factor_.solve(slopes)) * static_cast<double>(count) /
             static_cast<double>(taken);
    }
    return sum * share_of(fields_.terms()[measured.term]);
  }

  // What a unit of each measurement does to the parameter that stands so far from the end.
  [[nodiscard]] Vector influence_of(const Measured& measured, Index from_end) const {
    Vector direction = Vector::Zero(parameters_.size());
    direction.tail(size_) = factor_.solve(Vector::Unit(size_, size_ - from_end));
    const Matrix slopes =
        fields_.residual_slopes(parameters_, measured.term, direction)
            .reshaped(fields_.residuals_per_point(measured.term), Eigen::AutoSize);
    return share_of(fields_.terms()[measured.term]) *
           slopes(measured.residual, measured.rows).transpose();
  }

 private:
  const Fields& fields_;
  const Vector& parameters_;
  Index size_;
  Symmetric factor_;
  bool usable_ = false;
};

// How much more alike the signed ranks of nearest neighbours are than chance has it, in standard
// deviations. Ranks keep one outlier from deciding.
double pattern_in(const Matrix& points, const Vector& misses) {
  const Index count = misses.size();
  Vector scores(count);
  for (Index i = 0; i < count; ++i) {
    const auto rank = (misses.array().abs() <= std::abs(misses[i])).count();
    scores[i] = std::copysign(static_cast<double>(rank), misses[i]);
  }
  std::set<std::pair<Index, Index>> pairs;
  for (Index i = 0; i < count && count > 2; ++i) {
    Vector distances = (points.rowwise() - points.row(i)).rowwise().squaredNorm();
    for (Index nearest = i, found = 0; found < 2; ++found) {
      distances[nearest] = HUGE_VAL;
      distances.minCoeff(&nearest);
      pairs.emplace(std::min(i, nearest), std::max(i, nearest));
    }
  }
  double sum = 0;
  for (const auto& [one, other] : pairs) sum += scores[one] * scores[other];
  return sum / (scores.array().square().mean() * std::sqrt(pairs.size()));
}

}  // namespace

NamedValues standard_errors(const Fields& fields, const Vector& parameters) {
  NamedValues errors = fields.inferred(parameters);
  const std::vector<Measured> all = measured_in(fields, parameters);
  if (errors.empty() || all.empty()) return {};
  const LinearFit fit(fields, parameters);
  const Vector& units = fields.parts().problem.coefficient_units;
  Vector variances = Vector::Constant(units.size(), fit.usable() ? 0 : NAN);
  for (const Measured& measured : std::span(all).first(fit.usable() ? all.size() : 0)) {
    if (measured.rows.empty()) continue;
    const double spare = static_cast<double>(measured.rows.size()) - fit.freedom_of(measured);
    const double noise = spare < 0.5 ? NAN : measured.misses.squaredNorm() / spare;
    for (Index i = 0; i < units.size(); ++i)
      variances[i] += noise * fit.influence_of(measured, units.size() - i).squaredNorm();
  }
  for (Index i = 0; i < units.size(); ++i)
    errors.begin()[i].second = units[i] * std::sqrt(variances[i]);
  return errors;
}

std::optional<Warning> misfit_of(const Fields& fields, const Vector& parameters) {
  for (const Measured& measured : measured_in(fields, parameters)) {
    const Index count = std::ssize(measured.rows);
    const double miss = measured.misses.norm() / std::sqrt(count);
    if (!(miss > least_misfit)) continue;
    const std::vector<Index> kept =
        indices_where(count, [&](Index i) { return i % (1 + count / most_neighbours) == 0; });
    Matrix points = fields.points_of(measured.term).subset(measured.rows).subset(kept).coordinates;
    for (Index axis = 0; const auto& [name, low, high] : fields.domain())
      points.col(axis++) /= high - low;
    if (!(pattern_in(points, measured.misses(kept)) > clear_pattern)) continue;
    const Residual& residual =
        fields.parts().problem.terms[measured.term].residuals.begin()[measured.residual];
    return Warning{
        "misfit",
        fmt::format("The model does not fit the data. It misses \"{}\" by {} on average, and "
                    "neighbouring measurements alike, which noise would not do. The equation or "
                    "a condition may be wrong, and no standard error allows for that.",
                    residual.name, number_text(miss / std::sqrt(residual.weight), 2))};
  }
  return {};
}

}  // namespace pinnscope
