// Gauss–Newton with Levenberg and Marquardt's damping κ. With the residuals stacked so that
// L_δ = |r|², a step solves (JᵀJ + κ)d = −Jᵀr in the smaller of the two spaces.
#include <numeric>

#include "core/dynamics/stepper_parts.h"
#include "core/numerics/symmetric.h"
#include "core/support/parallel.h"

namespace pinnscope {
namespace {

double residual_count(const Objective& objective) {
  Index count = 0;
  for (std::size_t i = 0; const Term& term : objective.terms())
    count += term.points * objective.residuals_per_point(i++);
  return static_cast<double>(count);
}

// The regularizer is one more residual, √δ·|θ|^s, which comes last.
class Stacked {
 public:
  Stacked(const Objective& objective, const StepRule& rule)
      : objective_(objective),
        rule_(rule),
        size_(static_cast<Index>(residual_count(objective)) + 1) {}

  [[nodiscard]] Index size() const { return size_; }

  [[nodiscard]] Vector residuals(const Vector& parameters) const {
    Vector all(size_);
    for_terms([&](std::size_t term, Index first, Index count, double factor) {
      all.segment(first, count) = factor * objective_.residuals(parameters, term);
    });
    all[size_ - 1] = std::sqrt(regularizer(rule_, parameters));
    return all;
  }

  // J·direction
  [[nodiscard]] Vector slopes(const Vector& parameters, const Vector& direction) const {
    Vector all(size_);
    for_terms([&](std::size_t term, Index first, Index count, double factor) {
      all.segment(first, count) = factor * objective_.residual_slopes(parameters, term, direction);
    });
    all[size_ - 1] = regularizer_slope(parameters).dot(direction);
    return all;
  }

  // Jᵀ·seeds
  [[nodiscard]] Vector pull_back(const Vector& parameters, const Vector& seeds) const {
    Vector sum = seeds[size_ - 1] * regularizer_slope(parameters);
    for_terms([&](std::size_t term, Index first, Index count, double factor) {
      sum += objective_.pull_back(parameters, term, factor * seeds.segment(first, count));
    });
    return sum;
  }

  // Calls take(first, columns, factor) for pieces of Jᵀ/factor, which stay in the cache.
  template <class Take>
  void for_gradients(const Vector& parameters, const Take& take) const {
    for_terms([&](std::size_t term, Index first, Index count, double factor) {
      const Index points = objective_.terms()[term].points, each = count / points,
                  piece = std::max<Index>(1, 512 / each);
      for (Index point = 0; point < points; point += piece) {
        std::vector<std::uint32_t> chosen(
            static_cast<std::size_t>(std::min(piece, points - point)));
        std::iota(chosen.begin(), chosen.end(), static_cast<std::uint32_t>(point));
        take(first + point * each, objective_.jacobian(parameters, term, chosen), factor);
      }
    });
    if (rule_.regularization > 0) take(size_ - 1, regularizer_slope(parameters), 1);
  }

 private:
  template <class Visit>
  void for_terms(const Visit& visit) const {
    Index first = 0;
    for (std::size_t i = 0; const Term& term : objective_.terms()) {
      const Index count = term.points * objective_.residuals_per_point(i);
      visit(i++, first, count, std::sqrt(term.weight / static_cast<double>(term.points)));
      first += count;
    }
  }

  [[nodiscard]] Vector regularizer_slope(const Vector& parameters) const {
    Vector slope = Vector::Zero(parameters.size());
    const double residual = std::sqrt(regularizer(rule_, parameters));
    if (residual == 0) return slope;
    add_regularizer_gradient(rule_, parameters, slope);
    return slope / (2 * residual);
  }

  const Objective& objective_;
  StepRule rule_;
  Index size_;
};

// Its memory is κ, and then θ once no step from there has helped.
class GaussNewton final : public Stepper {
 public:
  GaussNewton(const Objective& objective, const StepSettings& settings)
      : objective_(objective),
        stacked_(objective, settings.rule),
        wide_(stacked_.size() < objective.parameter_count()),
        small_(stacked_.size() * objective.parameter_count() <= 500'000) {}

  [[nodiscard]] bool at_rest(const State& state) const override {
    return state.memory.size() == 2 && state.memory[1].size() == state.parameters.size() &&
           state.memory[1] == state.parameters;
  }

  void refresh(State& state) override {
    state.memory.resize(std::min<std::size_t>(state.memory.size(), 1));
  }

  double advance(State& state, const RandomStream& /*random*/) override {
    check_size(objective_, state.parameters);
    const Vector residuals = stacked_.residuals(state.parameters);
    const double loss = residuals.head(residuals.size() - 1).squaredNorm();
    if (has_diverged(loss)) return loss;
    if (!at_rest(state)) move(state, residuals);
    ++state.step;
    return loss;
  }

 private:
  struct Step {
    Vector parameters;
    double value = 0, predicted = 0;  // L_δ there, and the gain that the linear model expects
  };

  void form_gram(const Vector& parameters) {
    gram_.clear(wide_ ? stacked_.size() : parameters.size());
    if (wide_ || small_) gradients_.setZero(parameters.size(), stacked_.size());
    stacked_.for_gradients(parameters, [&](Index first, const Matrix& columns, double factor) {
      if (wide_ || small_) gradients_.middleCols(first, columns.cols()) = factor * columns;
      if (!wide_) gram_.add_gram(columns, factor);
    });
    if (wide_) gram_.add_transposed_gram(gradients_);
  }

  // (JᵀJ + κ)⁻¹Jᵀ·misses
  [[nodiscard]] Vector pseudo_inverse(const Vector& parameters, const Vector& misses) const {
    const auto pull_back = [&](const Vector& seeds) {
      return small_ ? Vector(gradients_ * seeds) : stacked_.pull_back(parameters, seeds);
    };
    return wide_ ? pull_back(factor_.solve(misses)) : factor_.solve(pull_back(misses));
  }

  // The factor costs far more than the residuals, so it is used again and again: each round takes
  // away what the residuals have curved from their linear prediction. The first round is the
  // geodesic acceleration of Transtrum and Sethna, and the later ones are its higher orders.
  [[nodiscard]] Step corrected_step(const Vector& from, const Vector& residuals) const {
    Vector step = -pseudo_inverse(from, residuals);
    Step best{.value = std::numeric_limits<double>::infinity()};
    const double first_length = step.norm();
    for (int round = 0; round <= 6; ++round) {
      Vector there = from + step;
      objective_.round(there);
      const Vector reached = stacked_.residuals(there);
      const Vector linear =
          small_ ? Vector(gradients_.transpose() * step) : stacked_.slopes(from, step);
      if (round == 0) best.predicted = -linear.dot(2 * residuals + linear);
      const double value = reached.squaredNorm(), before = best.value;
      if (!(value < before)) break;
      best = {std::move(there), value, best.predicted};
      if (residuals.squaredNorm() - value > 0.9 * best.predicted) break;
      const Vector next = -pseudo_inverse(from, reached - linear);
      if (!((next - step).norm() < 0.5 * first_length)) break;
      step = next;
    }
    return best;
  }

  // κ follows the ratio of the real gain to the predicted one, by Nielsen's rule.
  void move(State& state, const Vector& residuals) {
    form_gram(state.parameters);
    const double scale = gram_.lower().diagonal().maxCoeff(), value = residuals.squaredNorm();
    const bool remembered =
        !state.memory.empty() && state.memory[0].size() == 1 && state.memory[0][0] > 0;
    const double first = std::max(remembered ? state.memory[0][0] : 1e-2 * scale, 1e-16 * scale);
    double damping = first;
    for (int refusals = 1; refusals <= 12 && scale > 0; damping = std::ldexp(damping, refusals++)) {
      if (!factor_.factor(gram_, damping)) continue;
      Step step = corrected_step(state.parameters, residuals);
      if (!(value - step.value > 1e-15 * value)) continue;
      const double ratio = (value - step.value) / step.predicted;
      state.memory = {
          Vector::Constant(1, damping * std::clamp(1 - std::pow(2 * ratio - 1, 3), 1.0 / 3, 2.0))};
      state.parameters = std::move(step.parameters);
      return;
    }
    state.memory = {Vector::Constant(1, std::isfinite(first) ? first : 0), state.parameters};
  }

  const Objective& objective_;
  Stacked stacked_;
  bool wide_;   // there are fewer residuals than parameters
  bool small_;  // J fits in the cache, so a product with it is quicker than a pass of the network
  Matrix gradients_;
  Symmetric gram_, factor_;
};

double matrix_bytes(const Objective& objective) {
  const double residuals = residual_count(objective),
               size = static_cast<double>(objective.parameter_count());
  return 8 * (2 * std::pow(std::min(residuals, size), 2) +
              size * (residuals < size ? residuals + 512 : 1024));
}

double matrix_cost(const Objective& objective) {
  const double residuals = residual_count(objective),
               size = static_cast<double>(objective.parameter_count());
  return residuals * size * (std::min(residuals, size) + 100) +
         std::pow(std::min(residuals, size), 3) / 2;
}

}  // namespace

namespace methods {

MethodKind gauss_newton() {
  return {.help =
              "Solves the damped least-squares problem of the residuals at each step: many digits "
              "in few steps.",
          .stepper = stepper_of<GaussNewton>,
          .gradients_per_step = 10,
          .checks_memory = true,
          .matrix_bytes = matrix_bytes,
          .matrix_cost = matrix_cost};
}

}  // namespace methods
}  // namespace pinnscope
