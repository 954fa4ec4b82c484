// Restates equations so that they feel a jump of a coefficient, which only its flux does.
#pragma once

#include "core/experiment/problem/compiled_problem.h"

namespace pinnscope {

// Throws formula::Error for one that cannot be written in an experiment.
[[nodiscard]] std::string formula_text(const Problem& stated, const CompiledProblem& problem,
                                       Node node);

// `stem`, with a number if the problem has that name already.
[[nodiscard]] std::string unused_name(const Problem& problem, const std::string& stem);

// The formulas under the outermost derivatives of the equations.
[[nodiscard]] std::vector<Node> fluxes_of(CompiledProblem& problem);

// Whether a jump multiplies a second derivative from outside, as in k*u_xx. That may or may not be
// meant as a flux, so nothing can be made of it.
[[nodiscard]] bool has_unclear_jump(CompiledProblem& problem, const std::vector<Node>& jumps);

// Both change `experiment`, of which `problem` is the unscaled form, and throw formula::Error if
// they cannot. With either, an input that has a kink cannot lead to a wrong solution.

// Every flux becomes an unknown, so that no second derivative in space is left.
void reduce_to_first_order(CompiledProblem& problem, Experiment& experiment);
// The flux of each equation across the lines of `level` becomes an unknown. It is continuous across
// a jump along one of them, while the flux beside a jump is not.
void add_fluxes_across(Node level, CompiledProblem& problem, Experiment& experiment);

}  // namespace pinnscope
