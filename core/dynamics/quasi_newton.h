// What the quasi-Newton methods share: the full L_δ, and a search along a line.
#pragma once

#include "core/dynamics/stepper.h"

namespace pinnscope {

struct Evaluated {
  Vector parameters, gradient;
  double loss = 0, value = 0;  // L and L_δ
  double length = 0;           // of the step that a search took to it
};

// Its State::memory begins with θ, the gradient there and some scalars. A kick makes all useless.
class QuasiNewtonStepper : public Stepper {
 public:
  QuasiNewtonStepper(const Objective& objective, const StepRule& rule)
      : objective_(objective), rule_(rule) {}

  double advance(State& state, const RandomStream& random) final;
  void refresh(State& state) final;
  [[nodiscard]] bool at_rest(const State& state) const final;

 protected:
  static constexpr std::size_t first_own = 3;

  // Whether the entries of the memory from first_own on, which may be none, have their shapes.
  [[nodiscard]] virtual bool fits(std::span<const Vector> own, Index size) const = 0;
  [[nodiscard]] virtual Vector direction_from(std::span<const Vector> own,
                                              const Vector& gradient) const = 0;
  // Takes in a step. It must not throw once it has changed the memory.
  virtual void learn(std::vector<Vector>& memory, const Evaluated& from,
                     const Evaluated& to) const = 0;
  virtual void gradient_changed(std::span<Vector> /*own*/, const Vector& /*gradient*/) const {}

 private:
  [[nodiscard]] bool remembers(const State& state) const;

  const Objective& objective_;
  StepRule rule_;
};

}  // namespace pinnscope
