// How wrong a network's solution is, told without the true one. The error e of a near-solution
// obeys the linearised problem J·e = −r, which is solved by least squares on fresh points, in a
// larger space than training had. Neither `exact` nor `reference` enters, nor the weights of the
// loss.
#pragma once

#include "core/model/fields.h"

namespace pinnscope {

// The estimated error, as a function.
class Correction;
// What to add to a formula of the unknowns at each point. Throws InputError for a bad formula.
[[nodiscard]] Vector correction_of(const Correction& correction, const std::string& formula,
                                   const Matrix& points);

struct ErrorEstimate {
  // An unknown, or a coefficient that is inferred.
  struct Part {
    std::string name;
    double size = 0;       // its root mean square once corrected; if it vanishes, its natural size
    double variation = 0;  // likewise, about its mean
    double mean = 0;
    double error = 0;            // over `size`
    double bound = 0;            // the same, for what the estimate may have missed
    double freedom = 0;          // its share of the change that the problem resists least, up to 1
    bool vanishes = false;       // it cannot be told from 0
    bool free_constant = false;  // which is left out of all of the above
  };
  // Where the residual is far larger than the points have seen.
  struct Feature {
    std::string term, place;
    double error = 0;  // what it could add, relative to the solution
  };

  std::vector<Part> unknowns, coefficients;
  double overall = 0;   // of all unknowns together, each in its natural size
  double residual = 0;  // of the worst term on fresh points, against the size of its own parts
  std::string worst_term, worst_place;  // of that residual
  double stability = 0;      // C: the largest relative change of u for a unit of residual
  bool singular = false;     // C is past what can be resolved, so some change costs nothing
  std::string freest_place;  // where that change is largest
  std::optional<Feature> feature;
  std::shared_ptr<const Correction> correction;  // null if the residual is not finite

  [[nodiscard]] bool is_about(const Experiment& experiment, const Vector& parameters) const;
};

// About how many operations the fullest estimate takes, in the units of Objective::point_cost.
[[nodiscard]] double estimate_cost(const Fields& fields);

// Within about so many operations, and 600 MB. Pass an f64 model.
[[nodiscard]] ErrorEstimate estimate_error(const Fields& fields, const Vector& parameters,
                                           double operations);

// That of a march, from those of its windows in their order. Each has to be of a window that starts
// from the corrected end of the last, so that it holds the error that was handed on.
[[nodiscard]] ErrorEstimate joined(const std::vector<ErrorEstimate>& windows);

// Whether only the unknown's derivatives enter the problem.
[[nodiscard]] bool has_free_constant(const Fields& fields, int unknown);

}  // namespace pinnscope
