// The loss of a network that is trained to satisfy a PDE, and what is known of that PDE.
#pragma once

#include <mutex>

#include "core/model/objective.h"
#include "core/model/pinn_parts.h"

namespace pinnscope {

// Point sets are matrices with one row per point and one column per coordinate.
class Fields : public Objective, public std::enable_shared_from_this<Fields> {
 public:
  [[nodiscard]] virtual const PinnParts& parts() const = 0;
  // A term's points, which resampling may have changed.
  [[nodiscard]] virtual const PointSet& points_of(std::size_t term) const = 0;
  // A row per point, and a column for each of the program's formulas.
  [[nodiscard]] virtual Matrix run(const Vector& parameters,
                                   const std::shared_ptr<const TermProgram>& program,
                                   const PointSet& points) const = 0;
  // A column of slopes by θ for each of those formulas, a point's together.
  [[nodiscard]] virtual Matrix run_slopes(const Vector& parameters,
                                          const std::shared_ptr<const TermProgram>& program,
                                          const PointSet& points) const = 0;

  [[nodiscard]] const std::vector<std::string>& unknowns() const {
    return parts().problem.unknowns;
  }
  // For formulas such as "u" or "sqrt(u^2 + v^2)". Throws InputError for a bad one.
  [[nodiscard]] std::shared_ptr<const TermProgram> program_of(
      std::span<const std::string> formulas) const;
  // Of the exact solution. Empty if that is not given for all that the formula uses.
  [[nodiscard]] Vector exact_of(const std::string& formula, const Matrix& points) const;
  // The same at test_points(), where a reference may give the truth too.
  [[nodiscard]] Vector truth_of(const std::string& formula) const;
  // √Σ r² of the equations, as the loss weighs and scales them.
  [[nodiscard]] Vector equation_residual(const Vector& parameters, const Matrix& points) const;
  // Sets NaN in the rows of `values` whose points lie outside the region.
  void mask(const Matrix& points, Eigen::Ref<Matrix> values) const;

  // That of the loss, which for a solution that was marched is one window of the whole.
  [[nodiscard]] std::span<const Interval> domain() const { return parts().problem.domain; }
  [[nodiscard]] std::span<const Interval> whole_domain() const { return parts().whole_domain; }
  [[nodiscard]] const Matrix& test_points() const { return parts().test_points; }
  [[nodiscard]] const Vector& truth() const final { return parts().truth; }
  [[nodiscard]] std::vector<std::string> solution_names() const final;
  [[nodiscard]] std::vector<std::string> residual_names(std::size_t term) const final;
  [[nodiscard]] NamedValues inferred(const Vector& parameters) const final;
  [[nodiscard]] std::vector<Warning> posing_warnings() const final { return parts().warnings; }
  [[nodiscard]] std::optional<Warning> domain_fault(const Vector& parameters) const final;
  [[nodiscard]] std::vector<BlockShape> blocks() const final;
  [[nodiscard]] double loss_scale() const final;
  [[nodiscard]] std::int64_t resample_every() const final {
    return parts().experiment.points.resample;
  }
  [[nodiscard]] std::shared_ptr<const Objective> resampled(const RandomStream& random,
                                                           std::int64_t step,
                                                           const Vector& parameters) const final;
  [[nodiscard]] std::shared_ptr<const Objective> held_out() const final;

  // The same model with other points for its first terms.
  [[nodiscard]] virtual std::shared_ptr<const Fields> with_points(
      std::vector<PointSet> points) const = 0;
  // The same problem and inputs, under other hidden layers.
  [[nodiscard]] virtual std::shared_ptr<const Fields> with_layers(std::vector<std::int64_t> hidden,
                                                                  Activation activation) const = 0;
  // New points for a term. Measured ones stay as they are, since there are no others.
  [[nodiscard]] PointSet fresh_points(std::size_t term, const Points& wanted,
                                      const RandomStream& random) const;

 private:
  mutable std::once_flag held_out_made_;
  mutable std::shared_ptr<const Objective> held_out_;
};

// For an experiment that passed validate(). Throws InputError if a formula is not finite at one of
// the points.
[[nodiscard]] std::shared_ptr<const Fields> make_pinn(const Experiment& experiment,
                                                      Precision precision);

[[nodiscard]] std::shared_ptr<const Fields> make_pinn(const std::shared_ptr<const PinnParts>& parts,
                                                      Precision precision);

// Null for a model that solves no PDE.
[[nodiscard]] inline const Fields* fields_of(const Objective& objective) {
  return dynamic_cast<const Fields*>(&objective);
}

}  // namespace pinnscope
