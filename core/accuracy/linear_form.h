// Formulas of the unknowns, linearised about a trained network: how they answer a small change of
// its outputs, whichever function makes that change.
#pragma once

#include "core/model/fields.h"

namespace pinnscope {

struct LinearForm {
  LinearForm(const Fields& fields, const Vector& parameters, const std::vector<Node>& formulas,
             CompiledProblem problem, PointSet at);

  std::shared_ptr<const TermProgram> program;  // Σ slope·symbol for each formula
  PointSet points;                             // whose columns are those slopes
  Matrix values;  // of the formulas themselves: a column each, and a row per point or periodic pair
  // How much a formula (row) typically moves when an output (column), with each of its derivatives
  // across half of the domain, changes by 1.
  Matrix responses;
  Vector derivatives;  // the size of each formula's terms that have a derivative in them
  bool exact = true;   // the formulas were linear already
};

// The functions from which a correction is made: the network's own slopes by θ, or some of them,
// and random neurons, which reach what training could not.
class TrialSpace {
 public:
  // The neurons bend near `centres`, and stay smooth over the gaps between `sample_count` points.
  TrialSpace(const std::shared_ptr<const Fields>& fields, const Vector& parameters, Index tangents,
             Index neurons, const Matrix& centres, Index sample_count);

  [[nodiscard]] Index size() const;  // the first functions are the problem's coefficients
  // A row per function, and a column for each of the form's formulas, a point's together.
  void apply(const LinearForm& form, Eigen::Ref<Matrix> result) const;
  // What the sum of the functions with these weights does to the form, in the shape of its values.
  [[nodiscard]] Matrix change(const LinearForm& form, const Vector& weights) const;

 private:
  struct Part {
    std::shared_ptr<const Fields> network;
    Vector parameters;
    std::vector<Index> varied;
  };
  template <class Take>
  void for_slopes(const LinearForm& form, const Take& take) const;

  std::vector<Part> parts_;
};

}  // namespace pinnscope
