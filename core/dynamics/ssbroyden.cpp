// The self-scaled Broyden method (Al-Baali; for PINNs Urbán, Stefanou and Pons), with a dense
// inverse Hessian B. docs/science.md has its update.
#include "core/dynamics/quasi_newton.h"
#include "core/dynamics/stepper_parts.h"
#include "core/numerics/symmetric.h"

namespace pinnscope {
namespace {

// Its own memory is B, and B times the gradient.
class SelfScaledBroyden final : public QuasiNewtonStepper {
 public:
  SelfScaledBroyden(const Objective& objective, const StepSettings& settings)
      : QuasiNewtonStepper(objective, settings.rule) {}

 private:
  [[nodiscard]] bool fits(std::span<const Vector> own, Index size) const override {
    return own.empty() ||
           (own.size() == 2 && own[0].size() == size * size && own[1].size() == size);
  }

  [[nodiscard]] Vector direction_from(std::span<const Vector> own,
                                      const Vector& /*gradient*/) const override {
    return -own[1];
  }

  void gradient_changed(std::span<Vector> own, const Vector& gradient) const override {
    if (!own.empty()) own[1] = symmetric_product(own[0], gradient);
  }

  void learn(std::vector<Vector>& memory, const Evaluated& from,
             const Evaluated& to) const override {
    const Vector s = to.parameters - from.parameters, y = to.gradient - from.gradient;
    const Index size = s.size();
    if (memory.size() == first_own) {
      memory.resize(first_own + 2);
      memory[first_own]
          .setZero(size * size)
          .reshaped(size, size)
          .diagonal()
          .setConstant(1 / std::max(1.0, from.gradient.norm()));
    }
    Vector& inverse = memory[first_own];
    const Vector by = symmetric_product(inverse, y);
    const double sy = s.dot(y), yby = y.dot(by);
    if (!(sy > 0 && yby > 0))
      return gradient_changed(std::span(memory).subspan(first_own), to.gradient);

    const double b = -to.length * s.dot(from.gradient) / sy, h = yby / sy, a = b * h - 1;
    double tau = 1, phi = 1;  // BFGS's, for when s and By are parallel
    if (a > 1e-10 && size > 1) {
      const double rho = std::min(1.0, h * (1 - std::sqrt(a / (1 + a))));
      const double c = std::max((rho - 1) / a, std::min(1 / rho, (1 - b) / b)), sigma = 1 + c * a;
      const double q = std::pow(std::abs(sigma), 1 / static_cast<double>(1 - size)),
                   k = std::min(1.0, 1 / b);
      tau = c <= 0 ? std::min(k * q, sigma) : k * std::min(q, 1 / c);
      phi = (1 - c) / sigma;
    }
    // With v = s/sy − By/yBy, the update is of rank two, in s and By.
    const double mixed = -phi / (tau * sy);
    const Eigen::Matrix2d weights{{(1 + phi * h / tau) / sy, mixed},
                                  {mixed, (phi - 1) / (tau * yby)}};
    Matrix pair(size, 2);
    pair << s, by;
    memory[first_own + 1] =
        update_and_multiply(inverse, 1 / tau, pair, pair.lazyProduct(weights), to.gradient);
  }
};

}  // namespace

namespace methods {

MethodKind ssbroyden() {
  return {
      .help =
          "A quasi-Newton method with a full matrix: many digits, for a few thousand parameters.",
      .stepper = stepper_of<SelfScaledBroyden>,
      .gradients_per_step = 2,
      .checks_memory = true,
      .matrix_bytes =
          [](const Objective& objective) {
            return 16 * std::pow(static_cast<double>(objective.parameter_count()), 2);
          },
      .matrix_cost =
          [](const Objective& objective) {
            return 30 * std::pow(static_cast<double>(objective.parameter_count()), 2);
          }};
}

}  // namespace methods
}  // namespace pinnscope
