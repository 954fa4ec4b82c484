#include "core/analysis/step_limits.h"

#include "core/analysis/spectrum.h"
#include "core/support/parallel.h"

namespace pinnscope {
namespace {

constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

struct NoisyPart {
  const Matrix& slopes;
  int batch;
  Matrix mean;  // Ḡ, the mean of g·gᵀ
};

// 2/λ_max(C⁻¹D), where X ↦ C(X) = (HX + XH)/2 and D(X) = E[H_B·X·H_B]. The SDE lacks the part
// H·X·H.
double mean_square_limit(const Vector& eigenvalues, const std::vector<NoisyPart>& parts,
                         bool discrete) {
  const Index size = eigenvalues.size();
  const Matrix sums = eigenvalues.replicate(1, size) + eigenvalues.transpose().replicate(size, 1);
  const Matrix root = (sums / 2).cwiseSqrt();  // C is diagonal here, so C^(−½)·D·C^(−½) is at hand
  const LinearMap map = [&](const Vector& flat) -> Vector {
    throw_if_cancelled();
    const Matrix moment = flat.reshaped(size, size).cwiseQuotient(root);
    Matrix image = Matrix::Zero(size, size);
    if (discrete) image = eigenvalues.asDiagonal() * moment * eigenvalues.asDiagonal();
    for (const auto& [slopes, batch, mean] : parts) {
      Matrix weighted = moment * slopes;
      for (Index i = 0; i < slopes.cols(); ++i)
        weighted.col(i) = slopes.col(i).dot(weighted.col(i)) * slopes.col(i);
      const Matrix fourth = weighted * slopes.transpose();
      const Matrix half = mean * moment;
      const Matrix squared = half * mean;
      image += (fourth / static_cast<double>(slopes.cols()) - squared) / batch;
    }
    return image.cwiseQuotient(root).reshaped();
  };
  return 2 / std::max(lanczos(map, size * size, {.tolerance = 1e-9}).values[0], 0.0);
}

// Follows e ← (I − ηH_B)·e for many step sizes at once, all on the same batches.
class LyapunovTrial {
 public:
  static constexpr Index rungs = 16;
  using Rungs = Eigen::Array<double, rungs, 1>;

  LyapunovTrial(const Vector& eigenvalues, const std::vector<NoisyPart>& parts)
      : eigenvalues_(eigenvalues.head(std::min<Index>(eigenvalues.size(), 16))), parts_(parts) {
    // An exponent's error falls as the root of steps × batch.
    int batch = most_drawn;
    for (const NoisyPart& part : parts) batch = std::min(batch, part.batch);
    steps_ = std::clamp(1'300'000 / batch, 3000, 150'000);
  }

  // The first rung whose top Lyapunov exponent is positive, or `rungs`.
  [[nodiscard]] Index first_growing(const Rungs& step_sizes) const {
    const Index size = eigenvalues_.size();
    Eigen::Array<double, rungs, Eigen::Dynamic> errors(rungs, size), moved(rungs, size);
    errors.setConstant(1 / std::sqrt(static_cast<double>(size)));
    Rungs growth = Rungs::Zero(), kept = Rungs::Constant(std::numeric_limits<double>::infinity());
    Matrix hessian(size, size);
    std::vector<std::uint32_t> drawn;
    for (int step = 1; step <= steps_; ++step) {
      draw_hessian(step, drawn, hessian);
      for (Index a = 0; a < size; ++a) {
        Rungs pull = Rungs::Zero();
        for (Index b = 0; b < size; ++b)
          pull += hessian(std::max(a, b), std::min(a, b)) * errors.col(b);
        moved.col(a) = errors.col(a) - step_sizes * pull;
      }
      errors.swap(moved);
      if (step % 8 != 0) continue;
      throw_if_cancelled();
      const Rungs lengths = errors.square().rowwise().sum().sqrt().max(1e-300);
      growth += lengths.log();
      errors.colwise() /= lengths;
      if (10 * step > 9 * steps_) kept = kept.min(growth);
    }
    // Nearly flat directions hold the exponent just under zero, where one burst could tip it. So
    // only growth that lasts through the final tenth of the steps counts.
    return std::ranges::find_if(kept, [](double total) { return total > 0.5; }) - kept.begin();
  }

 private:
  static constexpr int most_drawn = 1024;  // a larger batch is this one with its noise scaled down

  // Fills the lower triangle.
  void draw_hessian(int step, std::vector<std::uint32_t>& drawn, Matrix& hessian) const {
    const Index size = eigenvalues_.size();
    hessian = eigenvalues_.asDiagonal();
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      const auto& [slopes, batch, mean] = parts_[i];
      drawn.resize(static_cast<std::size_t>(std::min(batch, most_drawn)));
      RandomStream(0, 0).fill_indices({Purpose::analysis, step, 0, static_cast<int>(i)},
                                      static_cast<std::uint32_t>(slopes.cols()), drawn);
      const auto count = static_cast<double>(drawn.size());
      const double scale = std::sqrt(count / batch);
      for (Index b = 0; b < size; ++b) {
        for (Index a = b; a < size; ++a) {
          double sum = 0;
          for (const std::uint32_t point : drawn) sum += slopes(a, point) * slopes(b, point);
          hessian(a, b) += scale * (sum / count - mean(a, b));
        }
      }
    }
  }

  Vector eigenvalues_;
  const std::vector<NoisyPart>& parts_;
  int steps_ = 0;
};

// Climbs from the mean-square limit in rungs of 3%, and then divides the rung where growth began.
double typical_limit(const Vector& eigenvalues, const std::vector<NoisyPart>& parts, double from) {
  using Rungs = LyapunovTrial::Rungs;
  constexpr Index rungs = LyapunovTrial::rungs;
  constexpr double ratio = 1.03;
  const LyapunovTrial trial(eigenvalues, parts);
  const Rungs counting = Rungs::LinSpaced(1, rungs);
  for (int ladder = 0; ladder < 30; ++ladder, from *= std::pow(ratio, rungs)) {
    const Index coarse = trial.first_growing(from * (counting * std::log(ratio)).exp());
    if (coarse == rungs) continue;
    from *= std::pow(ratio, coarse);
    const Index fine = trial.first_growing(from * (counting * std::log(ratio) / rungs).exp());
    return from * std::pow(ratio, (static_cast<double>(fine) + 0.5) / rungs);
  }
  return undefined;
}

}  // namespace

Linearisation::Linearisation(const Objective& objective, const Vector& parameters, double sharpness)
    : sharpness_(sharpness) {
  if (!(sharpness > 0)) return;
  const Index size = parameters.size();
  const Eigenpairs pairs =
      top_spectrum(objective, parameters, size <= 120 ? 48 : 10, Curvature::gauss_newton);
  const Index rank = (pairs.values.array() > std::max(1e-10 * pairs.values[0], 0.0)).count();
  eigenvalues_ = pairs.values.head(rank);
  const bool truncated = rank == pairs.values.size() && rank < size;
  approximate_ =
      truncated || objective.loss(parameters) > 1e-16 * objective.loss(Vector::Zero(size));
  for (const Term& term : objective.terms()) {
    Matrix slopes(rank, term.points);
    for (Index k = 0; k < rank; ++k) {
      slopes.row(k) = std::sqrt(2 * term.weight) *
                      objective.residual_slopes(parameters, parts_.size(), pairs.vectors.col(k));
    }
    parts_.push_back({term, std::move(slopes)});
  }
}

StepLimits Linearisation::limits(const StepRule& rule) const {
  const double gd = sharpness_ > 0 ? 2 / sharpness_ : undefined;
  if (eigenvalues_.size() == 0) return {gd, undefined, undefined, undefined, true};
  std::vector<NoisyPart> noisy;
  for (const auto& [term, slopes] : parts_) {
    const int batch = StepSettings{.rule = rule}.batch_of(term);
    if (batch != batch_all)
      noisy.push_back({slopes, batch, gram(slopes) / static_cast<double>(term.points)});
  }
  if (noisy.empty()) return {gd, gd, gd, std::numeric_limits<double>::infinity(), false};
  const double mean_square = mean_square_limit(eigenvalues_, noisy, true);
  return {gd, mean_square, typical_limit(eigenvalues_, noisy, mean_square),
          mean_square_limit(eigenvalues_, noisy, false), approximate_};
}

double limit_of(Method method, const StepLimits& limits, const StepRule& rule) {
  if (method == Method::sgd) return limits.sgd_typical;
  if (method == Method::adam) return undefined;
  return limits.gd * stability_threshold(method, rule) / 2;
}

Forecast forecast(Method method, const StepLimits& limits, const StepSettings& settings) {
  const double size = settings.step_size;
  if (is_continuous(method))
    return size < limits.sde_mean_square ? Forecast::stays : Forecast::unknown;
  const double limit = limit_of(method, limits, settings.rule);
  if (std::isnan(limit)) return Forecast::unknown;
  if (size > limit) return Forecast::leaves;
  return method == Method::sgd && size > limits.sgd_mean_square ? Forecast::stays_with_bursts
                                                                : Forecast::stays;
}

}  // namespace pinnscope
