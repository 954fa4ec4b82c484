// The solutions that an ensemble ends with: their errors, and their profile along one line.
#pragma once

#include "core/study/drawing.h"

namespace pinnscope {

struct Ensemble {
  std::string label;
  Style style;
  std::size_t runs = 0;  // those that did not diverge; the rest describes only them
  std::size_t diverged = 0;
  Estimate error_of_mean;      // the relative error of the mean solution, by the jackknife
  std::vector<double> errors;  // each run's relative error
  Estimate variance;           // between runs, averaged over the test points
  Vector profile_mean, profile_variance;  // of the error
};

class Solutions {
 public:
  // Errors are against the true solution, or without one against that at the setup's centre.
  explicit Solutions(const Setup& setup);

  [[nodiscard]] std::vector<std::string> notices() const;

  // From units whose last fields are θ, or NaN for a run that diverged.
  [[nodiscard]] Ensemble of(const Units& units, std::size_t cell, std::string label,
                            Style style) const;

  [[nodiscard]] Panel solution_panel(std::span<const Ensemble> ensembles) const;
  [[nodiscard]] Panel error_panel(std::span<const Ensemble> ensembles) const;
  [[nodiscard]] Panel variance_panel(std::span<const Ensemble> ensembles) const;
  [[nodiscard]] Table profile_table(std::span<const Ensemble> ensembles) const;

  // A table with a row for each ensemble, whose first columns are the method and the step size.
  [[nodiscard]] static Table error_table();
  static void add_row(Table& table, Method method, double step_size, const Ensemble& ensemble);

  // The first error over the second. Two errors at rounding level count as equal.
  [[nodiscard]] Estimate error_ratio(const Ensemble& first, const Ensemble& second) const;
  [[nodiscard]] bool at_rounding_level(const Ensemble& ensemble) const;

 private:
  [[nodiscard]] Vector profile(const Vector& parameters) const;
  [[nodiscard]] Series band(const Ensemble& ensemble, const Vector& baseline) const;

  Setup setup_;
  Vector truth_, true_profile_;
  Matrix line_;  // the points of the profile; empty for a model whose solution is a vector
  std::vector<double> positions_;
  std::string axis_, quantity_;
};

}  // namespace pinnscope
