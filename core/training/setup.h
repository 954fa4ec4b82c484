// An experiment made ready to run: its model, its starts and the geometry there.
#pragma once

#include <memory>

#include "core/analysis/noise_floor.h"
#include "core/analysis/spectrum.h"
#include "core/analysis/step_limits.h"

namespace pinnscope {

// Cheap to copy, and safe to share between threads. The geometry is computed on first use and then
// kept, so the functions marked "computes" belong on a worker thread.
class Setup {
 public:
  // Validates and builds the model. Throws InputError.
  explicit Setup(Experiment experiment);

  // Like Setup(experiment), but keeps the model and the geometry where they still apply.
  [[nodiscard]] Setup changed_to(Experiment experiment) const;
  [[nodiscard]] Setup with_training(Training training) const;

  [[nodiscard]] const Experiment& experiment() const { return *experiment_; }
  [[nodiscard]] const Training& training() const { return experiment_->training; }

  // In the experiment's precision, for training. It is a Fields or a DiagonalNetwork.
  [[nodiscard]] const Objective& objective() const { return *shared_objective(); }
  [[nodiscard]] const std::shared_ptr<const Objective>& shared_objective() const;
  // In f64, for analysis.
  [[nodiscard]] const Objective& precise_objective() const;
  // The precise one, unless the model is large enough that f32 saves real time.
  [[nodiscard]] const Objective& analysis_objective() const;

  // Whether the methods with a step size reweight the terms as they go.
  [[nodiscard]] bool balances() const {
    return training().balance != Balancing::none && objective().terms().size() > 1;
  }

  [[nodiscard]] std::vector<std::string> notices() const;
  // Computes: about the problem, its start and its regularizer.
  [[nodiscard]] const std::vector<Warning>& warnings() const;

  // The start before any nudge; for a random start, that of member 0.
  [[nodiscard]] const Vector& centre() const;

  [[nodiscard]] const Mode& mode() const;                       // computes: at the centre
  [[nodiscard]] bool at_minimizer() const;                      // computes
  [[nodiscard]] StepLimits limits(const StepRule& rule) const;  // computes
  [[nodiscard]] MethodLimits limits(Method method, const StepRule& rule) const;  // computes
  // Computes: whether the limits say what will happen. They do at a minimizer of what is descended.
  [[nodiscard]] bool limits_bind() const;
  [[nodiscard]] const NoiseModel& noise() const;  // computes
  [[nodiscard]] double zero_loss() const;         // computes: the loss of u = 0
  [[nodiscard]] double loss_scale() const;        // computes: Objective::loss_scale
  [[nodiscard]] double rounding_loss() const;     // computes: a loss below this is only rounding
  [[nodiscard]] Vector start(int member) const;   // computes: with its nudge
  [[nodiscard]] double step_size() const;         // computes: from step_ratio

  // Computes: the settings after the first `changes` entries of training.changes.
  [[nodiscard]] StepSettings settings(std::size_t changes = 0) const;

  // Computes: ⌈ηλ/0.2⌉, which settings() caps at most_substeps.
  [[nodiscard]] double wanted_substeps(double step_size) const;
  static constexpr int most_substeps = 100;

  // Computes: the sum of the step sizes up to `step`, which is step × η without changes.
  [[nodiscard]] double time_at(std::int64_t step) const;

  [[nodiscard]] RandomStream random(int member) const { return {training().seed, member}; }

 private:
  struct Model;
  struct Geometry;
  struct Warnings;
  Setup(Experiment experiment, const Setup* earlier);

  std::shared_ptr<const Experiment> experiment_;
  std::shared_ptr<Model> model_;
  std::shared_ptr<Geometry> geometry_;
  std::shared_ptr<Warnings> warnings_;
};

}  // namespace pinnscope
