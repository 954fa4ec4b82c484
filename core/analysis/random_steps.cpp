#include "core/analysis/random_steps.h"

#include <algorithm>
#include <boost/math/tools/toms748_solve.hpp>
#include <cmath>
#include <limits>
#include <numbers>

#include "core/numerics/linear_algebra.h"
#include "core/numerics/random.h"
#include "core/support/parallel.h"

namespace pinnscope {
namespace {

// Follows the recursion for many step sizes at once, all on the same batches.
class LyapunovTrial {
 public:
  static constexpr Index rungs = 16;
  using Rungs = Eigen::Array<double, rungs, 1>;

  LyapunovTrial(const Vector& eigenvalues, const std::vector<SampledTerm>& terms, double momentum)
      : eigenvalues_(eigenvalues.head(std::min<Index>(eigenvalues.size(), 16))),
        terms_(terms),
        momentum_(momentum) {
    // An exponent's error falls as the root of steps × batch.
    int batch = most_drawn;
    for (const SampledTerm& term : terms) batch = std::min(batch, term.batch);
    steps_ = std::clamp(1'300'000 / batch, 3000, 150'000);
  }

  // The first rung whose top Lyapunov exponent is positive, or `rungs`.
  [[nodiscard]] Index first_growing(const Rungs& step_sizes) const {
    const Index size = eigenvalues_.size();
    Eigen::Array<double, rungs, Eigen::Dynamic> errors(rungs, size), moves(rungs, size);
    errors.setConstant(1 / std::sqrt(static_cast<double>(size)));
    moves.setZero();
    Rungs growth = Rungs::Zero(), kept = Rungs::Constant(std::numeric_limits<double>::infinity());
    Vector hessian(packed(size, 0));
    std::vector<std::uint32_t> drawn;
    for (int step = 1; step <= steps_; ++step) {
      draw_hessian(step, drawn, hessian);
      for (Index a = 0; a < size; ++a) {
        Rungs pull = Rungs::Zero();
        for (Index b = 0; b < size; ++b) pull += hessian[packed(a, b)] * errors.col(b);
        moves.col(a) = momentum_ * moves.col(a) + step_sizes * pull;
      }
      errors -= moves;
      if (step % 8 != 0) continue;
      throw_if_cancelled();
      const Rungs lengths =
          (errors.square() + (momentum_ * moves).square()).rowwise().sum().sqrt().max(1e-300);
      growth += lengths.log();
      errors.colwise() /= lengths;
      moves.colwise() /= lengths;
      if (10 * step > 9 * steps_) kept = kept.min(growth);
    }
    // Nearly flat directions hold the exponent just under zero, where one burst could tip it. So
    // only growth that lasts through the final tenth of the steps counts.
    return std::ranges::find_if(kept, [](double total) { return total > 0.5; }) - kept.begin();
  }

 private:
  static constexpr int most_drawn = 1024;  // a larger batch is this one with its noise scaled down

  void draw_hessian(int step, std::vector<std::uint32_t>& drawn, Vector& hessian) const {
    hessian.setZero();
    for (Index a = 0; a < eigenvalues_.size(); ++a) hessian[packed(a, a)] = eigenvalues_[a];
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      const auto& [deviations, batch] = terms_[i];
      drawn.resize(static_cast<std::size_t>(std::min(batch, most_drawn)));
      RandomStream(0, 0).fill_indices({Purpose::analysis, step, 0, static_cast<int>(i)},
                                      static_cast<std::uint32_t>(deviations.cols()), drawn);
      const double share = 1 / std::sqrt(static_cast<double>(drawn.size()) * batch);
      for (const std::uint32_t point : drawn)
        hessian += share * deviations.col(point).head(hessian.size());
    }
  }

  Vector eigenvalues_;
  const std::vector<SampledTerm>& terms_;
  double momentum_;
  int steps_ = 0;
};

}  // namespace

RandomSteps::RandomSteps(Vector eigenvalues, std::vector<SampledTerm> terms)
    : eigenvalues_(std::move(eigenvalues)), terms_(std::move(terms)) {
  const Index size = eigenvalues_.size(), entries = packed(size, 0);
  Matrix covariance = Matrix::Zero(entries, entries);
  for (const auto& [deviations, batch] : terms_)
    covariance += gram(deviations) / (static_cast<double>(deviations.cols()) * batch);
  const auto length = [](Index a, Index b) { return a == b ? 1 : std::numbers::sqrt2; };
  scatter_.resize(entries, entries);
  for (Index b = 0; b < size; ++b) {
    for (Index c = 0; c <= b; ++c) {
      for (Index a = 0; a < size; ++a) {
        for (Index d = 0; d <= a; ++d) {
          scatter_(packed(a, d), packed(b, c)) =
              length(a, d) * length(b, c) / 2 *
              (covariance(packed(a, b), packed(c, d)) + covariance(packed(a, c), packed(b, d)));
        }
      }
    }
  }
}

bool RandomSteps::noisy() const {
  return scatter_.cwiseAbs().maxCoeff() > 1e-20 * eigenvalues_[0] * eigenvalues_[0];
}

template <class Gain>
double RandomSteps::feedback(const Gain& gain) const {
  // The gains are positive, so the map is similar to a symmetric one.
  Vector roots(scatter_.rows());
  for (Index a = 0; a < eigenvalues_.size(); ++a) {
    for (Index b = 0; b <= a; ++b)
      roots[packed(a, b)] = std::sqrt(gain(eigenvalues_[a], eigenvalues_[b]));
  }
  const LinearMap map = [&](const Vector& moment) -> Vector {
    throw_if_cancelled();
    return roots.cwiseProduct(scatter_ * roots.cwiseProduct(moment));
  };
  return std::max(lanczos(map, roots.size(), {.tolerance = 1e-9}).values[0], 0.0);
}

double RandomSteps::sde_limit() const {
  return 1 / feedback([](double a, double b) { return 1 / (a + b); });
}

double RandomSteps::mean_square_limit(double momentum) const {
  const double full_batch = 2 * (1 + momentum) / eigenvalues_[0];
  // Rises from −1 to 1 on the way to the full-batch limit, and passes 0 where the feedback is 1.
  const auto excess = [&](double size) {
    // η²·R, with the terms that cancel at small curvatures taken out.
    const double total = feedback([&](double a, double b) {
      return size * (1 - momentum * momentum) /
             (std::pow(1 - momentum, 2) * ((1 + momentum) * (a + b) - size * a * b) +
              momentum * size * (a - b) * (a - b));
    });
    return std::isfinite(total) ? (total - 1) / (total + 1) : 1;
  };
  std::uintmax_t evaluations = 60;
  const auto [low, high] =
      boost::math::tools::toms748_solve(excess, 0.0, full_batch, -1.0, 1.0,
                                        boost::math::tools::eps_tolerance<double>(40), evaluations);
  return (low + high) / 2;
}

// Climbs in rungs of 3%, and then divides the rung where growth began.
double RandomSteps::typical_limit(double momentum, double from) const {
  using Rungs = LyapunovTrial::Rungs;
  constexpr Index rungs = LyapunovTrial::rungs;
  constexpr double ratio = 1.03;
  const LyapunovTrial trial(eigenvalues_, terms_, momentum);
  const Rungs counting = Rungs::LinSpaced(1, rungs);
  for (int ladder = 0; ladder < 30; ++ladder, from *= std::pow(ratio, rungs)) {
    const Index coarse = trial.first_growing(from * (counting * std::log(ratio)).exp());
    if (coarse == rungs) continue;
    from *= std::pow(ratio, coarse);
    const Index fine = trial.first_growing(from * (counting * std::log(ratio) / rungs).exp());
    return from * std::pow(ratio, (static_cast<double>(fine) + 0.5) / rungs);
  }
  return std::numeric_limits<double>::quiet_NaN();
}

}  // namespace pinnscope
