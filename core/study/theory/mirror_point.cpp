#include "core/study/theory/mirror_point.h"

#include "core/numerics/linear_algebra.h"
#include "core/study/statistics.h"
#include "core/support/parallel.h"

namespace pinnscope {

// The minimizer is β = w₊²·exp(z) − w₋²·exp(−z) with z = Xᵀν, for the ν at which Xβ = y. That is
// the minimum of a convex function of ν, so Newton's method with backtracking finds it.
Vector mirror_point(const Matrix& samples, const Vector& targets, const Vector& start) {
  const Index features = samples.rows();
  Eigen::ArrayXd plus = start.head(features).array().square();
  Eigen::ArrayXd minus = start.tail(features).array().square();
  for (int iteration = 0; iteration < 500; ++iteration) {
    throw_if_cancelled();
    const Vector solution = plus - minus;
    const Vector misfit = samples.transpose() * solution - targets;
    if (misfit.norm() <= 1e-11 * targets.norm()) return solution;
    const Vector roots = (plus + minus).sqrt();
    const Vector step = -solve_symmetric(gram(samples.transpose() * roots.asDiagonal()), misfit);
    Eigen::ArrayXd change = samples * step;
    double descent = misfit.dot(step);
    // How far the function lies above its tangent; in this form it keeps its digits near the end.
    const auto curvature = [&] {
      return (plus * (change.expm1() - change) + minus * ((-change).expm1() + change)).sum();
    };
    for (int halving = 0; halving < 200 && !(curvature() <= -0.9 * descent); ++halving) {
      change /= 2;
      descent /= 2;
    }
    plus *= change.exp();
    minus *= (-change).exp();
  }
  return Vector::Constant(features, not_a_number);
}

}  // namespace pinnscope
