// What is minimized: L(θ) = Σ over terms of weight · the mean over points of Σ r(θ)².
// A point may have several residuals, as in a system. Whatever has an entry per residual lists
// those of a point together, and a batch draws points, each with all of its residuals. Steppers and
// analyses see nothing else of a model. Every function may be called from any number of threads at
// once, and gives the same bits for any thread count.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/support/error.h"
#include "core/support/types.h"

namespace pinnscope {

struct Term {
  std::string name;  // "equation", "u = exact on x_min, x_max", …
  double weight = 1;
  Index points = 0;
  bool boundary = false;  // sampled by `boundary_batch` rather than `batch`
};

// The part of one term that an evaluation uses; the term becomes the mean over it.
struct Selection {
  std::span<const std::uint32_t> points;  // may repeat; empty means all
  std::span<const double> multipliers;    // of each chosen point's gradient; empty means 1
  bool skipped = false;                   // leaves the term out
};

// One Selection per term, or empty for the whole loss.
using Batch = std::span<const Selection>;

using NamedValues = std::vector<std::pair<std::string, double>>;

// Consecutive entries of θ that form a matrix, one row after another.
struct BlockShape {
  Index rows = 1, columns = 1;
  bool weights = false;  // of a layer, and not its biases or a coefficient
};

class RandomStream;

enum class Curvature : std::uint8_t { hessian, gauss_newton };

// The gradients of several members at once, one in each lane of a vector, with the bits that each
// would get alone. θ, the gradient and the drawn points interleave the members. It is for one
// thread, and of no more use after Cancelled.
class MemberLanes {
 public:
  MemberLanes() = default;
  MemberLanes(const MemberLanes&) = delete;
  MemberLanes& operator=(const MemberLanes&) = delete;
  virtual ~MemberLanes() = default;

  [[nodiscard]] virtual std::size_t members() const = 0;
  virtual void gradient(const Vector& parameters, Batch batch, Vector& gradient,
                        std::span<double> losses) = 0;
};

class Objective {
 public:
  Objective() = default;
  Objective(const Objective&) = delete;
  Objective& operator=(const Objective&) = delete;
  virtual ~Objective() = default;

  [[nodiscard]] virtual Index parameter_count() const = 0;
  [[nodiscard]] virtual std::span<const Term> terms() const = 0;

  // Writes the batch's gradient and returns its loss, which the multipliers do not enter.
  // Its scratch space is kept from call to call.
  virtual double gradient(const Vector& parameters, Batch batch, Vector& gradient) const = 0;

  // For batches as large as this one. Null where that would not be faster.
  [[nodiscard]] virtual std::unique_ptr<MemberLanes> in_lanes(Batch /*like*/) const { return {}; }

  [[nodiscard]] virtual Vector residuals(const Vector& parameters, std::size_t term) const = 0;

  // A column ∇r for each residual of `points`; empty means all.
  [[nodiscard]] virtual Matrix jacobian(const Vector& parameters, std::size_t term,
                                        std::span<const std::uint32_t> points) const = 0;

  // ⟨∇r_i, direction⟩ at every point, without forming the Jacobian.
  [[nodiscard]] virtual Vector residual_slopes(const Vector& parameters, std::size_t term,
                                               const Vector& direction) const = 0;

  // Σ seeds[i]·∇r_i over every point.
  [[nodiscard]] virtual Vector pull_back(const Vector& parameters, std::size_t term,
                                         const Vector& seeds) const = 0;

  // Exact, not a difference quotient. The batch's multipliers are ignored.
  [[nodiscard]] virtual Vector curvature_product(const Vector& parameters, const Vector& direction,
                                                 Curvature curvature, Batch batch) const = 0;

  // What the model predicts: u at the test points, or β.
  [[nodiscard]] virtual Vector solution(const Vector& parameters) const = 0;
  // What it should predict; empty when that is unknown.
  [[nodiscard]] virtual const Vector& truth() const = 0;

  // About how many operations one point of this term takes in gradient(). Budgets are drawn from it
  // and never from a clock, so that they cannot change a result.
  [[nodiscard]] virtual double point_cost(std::size_t term) const = 0;
  // The same for curvature_product().
  [[nodiscard]] virtual double curvature_cost(std::size_t term) const {
    return 3 * point_cost(term);
  }

  // They cover θ in order.
  [[nodiscard]] virtual std::vector<BlockShape> blocks() const { return {{1, parameter_count()}}; }

  // θ is kept in doubles. A model that works in f32 has it rounded to floats after each update.
  [[nodiscard]] virtual bool single_precision() const { return false; }

  // The loss of doing nothing, against which any other is large or small: that of θ = 0, or where
  // that is 0 or not finite, that of arbitrary weights. It is always positive and finite.
  [[nodiscard]] virtual double loss_scale() const;

  // What is wrong with the problem as it is posed.
  [[nodiscard]] virtual std::vector<Warning> posing_warnings() const { return {}; }
  // If a residual or its slope is not finite at θ because of a function's domain, which and where.
  [[nodiscard]] virtual std::optional<Warning> domain_fault(const Vector& /*parameters*/) const {
    return {};
  }

  // One for each residual of a point, such as each equation of a system.
  [[nodiscard]] virtual std::vector<std::string> residual_names(std::size_t term) const {
    return {terms()[term].name};
  }
  // A column Σ r·∇r for each of `points`; empty means all.
  [[nodiscard]] virtual Matrix point_gradients(const Vector& parameters, std::size_t term,
                                               std::span<const std::uint32_t> points) const;

  // The coefficients that θ holds beside the weights.
  [[nodiscard]] virtual NamedValues inferred(const Vector& /*parameters*/) const { return {}; }
  // The consecutive, equally long parts of solution(): the unknowns, or those whose truth is known.
  [[nodiscard]] virtual std::vector<std::string> solution_names() const { return {""}; }

  // The same loss on fresh points, or null if the model has no others.
  [[nodiscard]] virtual std::shared_ptr<const Objective> held_out() const { return {}; }
  // After every so many steps a run goes on with resampled(). 0 is never.
  [[nodiscard]] virtual std::int64_t resample_every() const { return 0; }
  [[nodiscard]] virtual std::shared_ptr<const Objective> resampled(
      const RandomStream& /*random*/, std::int64_t /*step*/, const Vector& /*parameters*/) const {
    return {};
  }

  // The same loss with each term's weight times its factor, or null if the model has one term. The
  // loss that its gradient() returns keeps the weights that it had, since runs report that.
  [[nodiscard]] virtual std::shared_ptr<const Objective> reweighted(
      const Vector& /*factors*/) const {
    return {};
  }

  [[nodiscard]] Index residuals_per_point(std::size_t term) const {
    return std::ssize(residual_names(term));
  }
  [[nodiscard]] NamedValues residual_losses(const Vector& parameters,
                                            std::size_t term) const;          // weighted
  [[nodiscard]] NamedValues relative_errors(const Vector& parameters) const;  // by solution_names
  [[nodiscard]] std::vector<double> term_losses(const Vector& parameters) const;  // weighted
  [[nodiscard]] double loss(const Vector& parameters) const;
  [[nodiscard]] double relative_error(const Vector& parameters) const;  // NaN without a truth
  // The error over the truth's own variation, which a constant offset cannot hide; NaN likewise.
  [[nodiscard]] double error_over_variation(const Vector& parameters) const;
  [[nodiscard]] double full_cost() const;  // of a gradient of L
  void round(Vector& parameters) const;    // to the model's precision
};

}  // namespace pinnscope
