// The code of one term of the loss, apart from its points: what the network has to carry, what is
// evaluated once per point, and the tapes that run for each block of points.
#pragma once

#include "core/model/derivative_plan.h"
#include "core/model/point_formulas.h"

namespace pinnscope {

// The variables are what depends on θ: each output's channels, then the coefficients. The tapes
// share one array of rows: the columns, then the rows that the functions below name.
struct TermProgram {
  // One derivative of one of the network's inputs. Those that are 0 are not listed.
  struct InputSlope {
    std::size_t channel, input;
    std::optional<std::size_t> column;  // or else it is constant
    double constant = 0;
  };

  DerivativePlan plan;
  std::vector<InputSlope> input_slopes;
  PointFormulas columns;  // the network's inputs, then whatever else does not depend on θ
  std::size_t column_count = 0, inputs = 1, outputs = 1, coefficients = 0, residuals = 1;
  std::vector<std::size_t> seeded;  // the variables that the formulas read

  formula::Tape values;         // each r
  formula::Tape seeds;          // Σ adjoint·∂r/∂variable, for each that is seeded
  formula::Tape slopes;         // each r, then their tangents
  formula::Tape seed_tangents;  // the seeds, then their tangents
  std::size_t row_count = 0;

  [[nodiscard]] std::size_t channels() const { return plan.channels.size(); }
  [[nodiscard]] std::size_t first_coefficient() const { return outputs * channels(); }
  [[nodiscard]] std::size_t variables() const { return first_coefficient() + coefficients; }

  [[nodiscard]] std::size_t variable_row(std::size_t index) const { return column_count + index; }
  [[nodiscard]] std::size_t tangent_row(std::size_t index) const {
    return variable_row(variables() + index);
  }
  [[nodiscard]] std::size_t adjoint_row(std::size_t index) const {
    return tangent_row(variables() + index);
  }
  [[nodiscard]] std::size_t adjoint_tangent_row(std::size_t index) const {
    return adjoint_row(residuals + index);
  }
  [[nodiscard]] std::size_t spare_row() const { return adjoint_tangent_row(residuals); }
};

// `residuals` are formulas of the unknowns. Throws formula::Error.
[[nodiscard]] std::shared_ptr<const TermProgram> compile_term(CompiledProblem& problem,
                                                              std::vector<Node> residuals);

// The rows of `columns` at which some residual is not finite whatever the variables are.
[[nodiscard]] std::vector<Index> singular_rows(const TermProgram& term, const Matrix& columns);

}  // namespace pinnscope
