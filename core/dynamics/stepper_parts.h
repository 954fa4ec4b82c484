// What the steppers share.
#pragma once

#include "core/dynamics/method_kind.h"
#include "core/support/parallel.h"

namespace pinnscope {

// Throws std::invalid_argument, naming `what`, unless the vector has one entry for each parameter.
void check_size(const Objective& objective, const Vector& vector, const char* what = "θ");

// Adds the regularizer's gradient, and then clips.
void finish_gradient(const StepRule& rule, const Vector& parameters, Vector& gradient);

// The standard deviation of the noise that one step of size η injects.
[[nodiscard]] double injected_noise(const StepRule& rule, double step_size);

// What Adam divides a step by, after so many.
template <class Moment>
[[nodiscard]] auto adaptive_divisor(const Moment& second_moment, std::int64_t steps, double beta2,
                                    double epsilon) {
  const double unbiasing = 1 / (1 - std::pow(beta2, static_cast<double>(steps)));
  return (unbiasing * second_moment.array()).sqrt() + epsilon;
}

// Such a method averages its gradients where the heavy ball sums them.
template <Method method>
double adaptive_threshold(const StepRule& rule) {
  const double beta1 = betas_of(method, rule).first;
  return 2 * (1 + beta1) / (1 - beta1);
}

inline std::span<double> span_of(Vector& vector) {
  return {vector.data(), static_cast<std::size_t>(vector.size())};
}

// The points that each term gives to a step.
class BatchDrawer {
 public:
  BatchDrawer(const Objective& objective, const StepRule& rule, std::size_t members = 1);
  [[nodiscard]] Batch draw(const RandomStream& random, std::int64_t step);  // until the next draw
  [[nodiscard]] Batch draw(std::span<const RandomStream> members, std::int64_t step);
  [[nodiscard]] Batch batch() const { return batch_; }

 private:
  std::span<const Term> terms_;
  std::vector<std::vector<std::uint32_t>> drawn_;
  std::vector<Selection> batch_;
};

// A method that takes one gradient a step, of a batch. It supplies the update.
class GradientStepper : public Stepper {
 public:
  GradientStepper(const Objective& objective, const StepSettings& settings);
  double advance(State& state, const RandomStream& random) final;

 protected:
  virtual void update(State& state, const Vector& gradient, double step_size,
                      const RandomStream& random) = 0;
  [[nodiscard]] const StepRule& rule() const { return settings_.rule; }

 private:
  friend class LaneStepper;

  void finish(State& state, const RandomStream& random);

  const Objective& objective_;
  StepSettings settings_;
  bool rounds_;
  BatchDrawer batches_;
  Vector gradient_;
};

template <class Kind>
std::unique_ptr<Stepper> stepper_of(const Objective& objective, const StepSettings& settings) {
  return std::make_unique<Kind>(objective, settings);
}

}  // namespace pinnscope
