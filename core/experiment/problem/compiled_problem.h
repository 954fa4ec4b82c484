// A problem with every name resolved and every formula in one graph. It stands between the
// experiment and the model, and evaluates nothing at any point.
#pragma once

#include "core/experiment/experiment.h"
#include "core/experiment/problem/algebra.h"
#include "core/experiment/problem/interpolant.h"
#include "core/formula/tape.h"
#include "core/support/types.h"

namespace pinnscope {

// A shape, in the space coordinates.
struct Body {
  enum class Kind : std::uint8_t { ellipsoid, box, polygon, implicit };
  std::string name;
  Kind kind = Kind::box;
  Vector low, high;      // a box around it
  Matrix corners;        // of a polygon, a column each
  formula::Tape margin;  // of an implicit shape: positive inside, with a row for each coordinate
};

// A face of the domain, or a shape's outline.
struct BoundaryPart {
  std::string name;
  int axis = -1;  // of a face
  bool upper = false;
  int body = -1;
  bool named = true;  // it has to be on the boundary; the parts behind "boundary" need not be

  [[nodiscard]] bool is_face() const { return axis >= 0; }
};

// Where a term's points lie.
struct Placing {
  enum class Kind : std::uint8_t { interior, boundary, listed };
  Kind kind = Kind::interior;
  std::vector<BoundaryPart> parts;
  std::optional<Node> only;
  bool periodic = false;  // each point on a lower face is tied to the one opposite
  Matrix coordinates;     // of listed points, a row each
  Matrix columns;         // what their table gives there
};

struct Residual {
  std::string name;
  std::string key;  // in the file
  Node formula{};   // of the unknowns
  double weight = 1;
};

// One term of the loss: weight · the mean over its points of Σ weight·residual².
struct TermFormulas {
  std::string name;
  std::string key;  // of its block
  double weight = 1;
  Placing place;
  std::vector<Residual> residuals;

  [[nodiscard]] std::vector<Node> formulas() const;
  [[nodiscard]] bool is_data() const { return key.starts_with("problem.data"); }
};

// A formula that has a derivative of an unknown in space, and that was differentiated again. A jump
// of a coefficient inside it is lost in `derivative`, so the flux itself is kept.
struct Flux {
  Node formula{}, derivative{};
  int axis = 0;
};

struct CompiledProblem {
  Algebra algebra;
  std::vector<Interval> domain;
  int space_axes = 0;  // they come before t
  std::vector<std::string> unknowns;
  std::vector<std::optional<Node>> exact;                  // by unknown
  std::vector<std::shared_ptr<const Interpolant>> fields;  // of their Algebra::field_axes
  std::vector<Body> bodies;
  std::optional<formula::Tape> region;  // 1 or 0, with a row for each body that says the same

  std::vector<Node> inputs;      // of the network, as formulas of the coordinates
  bool plain_inputs = true;      // input i is coordinate i, in units of its Algebra::lengths
  std::vector<Node> transforms;  // each unknown, as a formula of its output
  std::vector<bool> transformed;
  Vector output_offsets, output_sizes;  // by unknown, from automatic scaling; else empty
  Vector coefficient_units;

  std::vector<TermFormulas> terms;  // the equations first
  std::vector<Flux> fluxes;
  std::vector<Focus> focus;
  std::vector<std::string> notices;
  bool posed_by_exact = false;       // the conditions or the source come from the exact solution
  std::string angle_fault;           // of a Cartesian operator that problem.cartesian lets pass
  std::vector<Diagnostic> mistakes;  // if there are any, the rest is incomplete

  [[nodiscard]] bool has_exact() const {  // of any unknown
    return std::ranges::any_of(exact, [](const auto& each) { return each.has_value(); });
  }
  [[nodiscard]] int axes() const { return static_cast<int>(domain.size()); }
  [[nodiscard]] Node unknown(int index) {
    return algebra.symbol({FormulaSymbol::Kind::unknown, index});
  }
  // With the exact solution in place of the unknowns. Throws formula::Error if one has none.
  [[nodiscard]] Node on_exact(Node node);
  // With the network's outputs in their place.
  [[nodiscard]] Node on_network(Node node);
  // Every face, then each shape's outline.
  [[nodiscard]] std::vector<BoundaryPart> parts() const;
};

// For an experiment whose sizes are within their limits.
[[nodiscard]] CompiledProblem compile_problem(const Experiment& experiment);

// One more formula in the problem's names, such as one to plot. Throws formula::Error.
[[nodiscard]] Node compile_formula(const std::string& text, const Experiment& experiment,
                                   CompiledProblem& problem);

}  // namespace pinnscope
