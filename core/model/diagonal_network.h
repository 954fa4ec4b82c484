// A diagonal linear network: θ = (w₊, w₋), β = w₊ᵖ − w₋ᵖ and L = |Xβ − y|²/(4n).
#pragma once

#include <array>

#include "core/experiment/experiment.h"
#include "core/model/objective.h"

namespace pinnscope {

class DiagonalNetwork final : public Objective {
 public:
  DiagonalNetwork(const DiagonalModel& model, Precision precision);

  [[nodiscard]] Index parameter_count() const override { return 2 * samples_.rows(); }
  [[nodiscard]] std::span<const Term> terms() const override { return terms_; }
  double gradient(const Vector& parameters, Batch batch, Vector& gradient) const override;
  [[nodiscard]] Vector residuals(const Vector& parameters, std::size_t term) const override;
  [[nodiscard]] Matrix jacobian(const Vector& parameters, std::size_t term,
                                std::span<const std::uint32_t> points) const override;
  [[nodiscard]] Vector residual_slopes(const Vector& parameters, std::size_t term,
                                       const Vector& direction) const override;
  [[nodiscard]] Vector pull_back(const Vector& parameters, std::size_t term,
                                 const Vector& seeds) const override;
  [[nodiscard]] Vector curvature_product(const Vector& parameters, const Vector& direction,
                                         Curvature curvature, Batch batch) const override;
  [[nodiscard]] Vector solution(const Vector& parameters) const override;  // β
  [[nodiscard]] const Vector& truth() const override { return truth_; }    // empty for users' data
  [[nodiscard]] double point_cost(std::size_t term) const override;
  [[nodiscard]] bool single_precision() const override { return single_precision_; }

  [[nodiscard]] const Matrix& samples() const { return samples_; }  // Xᵀ: a column per sample
  [[nodiscard]] const Vector& targets() const { return targets_; }  // y
  [[nodiscard]] int depth() const { return depth_; }
  [[nodiscard]] double test_loss(const Vector& parameters) const;  // NaN without test data

 private:
  void fill_solution(const Vector& parameters, Vector& solution) const;
  // ∂β/∂θ is diagonal in each half; this multiplies a vector over β by its transpose.
  void spread(const Vector& parameters, const Vector& over_solution, Vector& result) const;
  [[nodiscard]] Vector solution_slope(const Vector& parameters, const Vector& direction) const;

  int depth_;
  bool single_precision_;
  Matrix samples_, test_samples_;
  Vector targets_, test_targets_, truth_;
  std::array<Term, 1> terms_;
};

}  // namespace pinnscope
