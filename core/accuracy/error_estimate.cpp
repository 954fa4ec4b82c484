#include "core/accuracy/error_estimate.h"

#include "core/accuracy/correction.h"
#include "core/accuracy/narrow_features.h"
#include "core/model/points.h"
#include "core/numerics/quantile.h"
#include "core/numerics/symmetric.h"
#include "core/support/parallel.h"

namespace pinnscope {

namespace {

// Against the equation's residual, each in its natural size. A condition's miss goes into the error
// in full, while the equation's is mostly smoothed away. Data have noise, and so yield to both.
constexpr double condition_weight = 10, data_weight = 0.1;
// Added to the unit diagonal of JᵀJ: a little more than its rounding.
constexpr double least_damping = 3e-14;
// A finite C hardly depends on the damping. One that owes this share of itself to it is not finite.
constexpr double singular_share = 0.15, least_singular_stability = 1000;
// An unknown may be 0 if it is under this share of its natural size, and not even roughly known.
constexpr double vanishing_size = 0.03, vanishing_error = 0.3;
// An unknown that hardly varies is still weighed as if it did by this share of its natural size.
constexpr double least_variation = 1e-3;
// The same for one that is a constant of about that size, as a flux often is.
constexpr double constant_variation = 0.05;
constexpr double rounding_error = 100 * std::numeric_limits<double>::epsilon();
constexpr Index rows_per_function = 4;
constexpr Index most_samples = 1500;  // of the points at which errors are measured

double root_mean_square(const Vector& values) {
  return values.stableNorm() / std::sqrt(std::max<Index>(values.size(), 1));
}

double deviation_of(const Vector& values) {
  return root_mean_square(values.array() - values.mean());
}

// How large a least-squares problem is set up.
struct Effort {
  Index tangents, neurons, functions, rows;

  Effort(const Fields& fields, double share) {
    const Index unknowns = std::ssize(fields.unknowns());
    const auto part = [&](Index full) {
      return static_cast<Index>(share * static_cast<double>(full)) + 2;
    };
    tangents = part(std::min<Index>(fields.parameter_count(), 1200));
    neurons = part(std::min<Index>(fields.domain().size() == 1 ? 300 : 800, 1200 / unknowns));
    functions = tangents + neurons * unknowns;
    // Along one coordinate rows cost little, and a kink of an input needs them close by.
    const bool focused = fields.domain().size() == 1 && !fields.parts().problem.focus.empty();
    rows = std::max(rows_per_function * functions, part(focused ? 12'000 : 4000));
  }

  // The Gram matrix and its factor, then the slopes, and the passes over them.
  [[nodiscard]] double cost(const Fields& fields) const {
    const auto size = static_cast<double>(functions);
    return static_cast<double>(rows) * (size * (size + 1500) + 20 * fields.point_cost(0)) +
           size * size * size / 2;
  }
};

// Sobol points, shifted so that none is a training point.
PointSet inner_points(const Fields& fields, Index count) {
  const CompiledProblem& problem = fields.parts().problem;
  const Points wanted{.layout = Layout::random,
                      .interior = count,
                      .test = count,
                      .test_layout = Layout::sobol,
                      .seed = fields.parts().experiment.points.seed + 1};
  PointSet points{make_test_points(problem, wanted)};
  if (points.count() < count) {
    Points rest = wanted;
    rest.interior -= points.count();
    points.append(fields.fresh_points(0, rest, {wanted.seed, 4}));
  }
  return points;
}

class Estimator {
 public:
  Estimator(const Fields& fields, const Vector& parameters, double operations)
      : fields_(fields),
        problem_(fields.parts().problem),
        parameters_(parameters),
        effort_(fields, 1),
        count_(std::ssize(fields.unknowns())) {
    constexpr int most_cuts = 28;  // which leave a twentieth
    for (int cuts = 1; effort_.cost(fields) > operations && cuts <= most_cuts; ++cuts)
      effort_ = Effort(fields, std::pow(0.9, cuts));
  }

  ErrorEstimate run() {
    sample();
    if (!linearise()) {
      for (ErrorEstimate::Part& part : result_.unknowns) part.error = part.bound = HUGE_VAL;
      result_.overall = result_.residual = HUGE_VAL;
      return result_;
    }
    TrialSpace space(fields_.with_points({}), parameters_, effort_.tangents, effort_.neurons,
                     centres(), std::min(spread_count_, forms_[0].points.count()));
    assemble(space);
    const Vector correction = least_squares(-residuals_);
    find_stability();
    find_features();
    add_sizes(correction);
    add_errors(correction);
    result_.correction =
        std::make_shared<Correction>(Correction{{{.fields = fields_.with_points({}),
                                                  .parameters = parameters_,
                                                  .space = std::move(space),
                                                  .weights = correction.cwiseProduct(units_)}}});
    return result_;
  }

 private:
  [[nodiscard]] bool is_data(std::size_t term) const { return problem_.terms[term].is_data(); }

  // The unknowns, and the sizes against which everything else is held.
  void sample() {
    const Index equations = std::ssize(problem_.terms[0].residuals);
    const bool has_faces = problem_.axes() > 1;
    inner_ = inner_points(fields_,
                          std::max<Index>(effort_.rows * (has_faces ? 3 : 4) / 4 / equations, 50));
    CompiledProblem problem = problem_;
    std::vector<Node> unknowns;
    unknowns.reserve(problem.unknowns.size());
    for (int i = 0; i < count_; ++i) unknowns.push_back(problem.unknown(i));
    solution_.emplace(fields_, parameters_, unknowns, problem,
                      inner_.thinned(std::min(most_samples, effort_.rows / count_)));
    spread_count_ = inner_.count();
    if (!problem_.focus.empty()) {
      // The later half of any points are those in focus.
      const Points wanted{.layout = Layout::sobol, .interior = inner_.count()};
      const PointSet more = fields_.fresh_points(0, wanted, {0, 4});
      spread_count_ /= 4 * std::ssize(problem_.focus);
      inner_ = inner_.subset(indices_where(inner_.count() / 2, [](Index) { return true; }));
      inner_.append(
          more.subset(indices_where(more.count(), [&](Index i) { return 2 * i >= more.count(); })));
    }
    natural_ = solution_->responses.diagonal();
    scales_.resize(count_);
    for (int i = 0; i < count_; ++i) {
      const Vector values = solution_->values.col(i);
      result_.unknowns.push_back({.name = fields_.unknowns()[static_cast<std::size_t>(i)],
                                  .free_constant = has_free_constant(fields_, i)});
      scales_[i] = std::max({deviation_of(values), least_variation * natural_[i],
                             constant_variation * std::min(natural_[i], std::abs(values.mean()))});
    }
  }

  // What each residual would be if the unknowns were off by their own variation.
  [[nodiscard]] Vector natural_sizes(const LinearForm& form) const {
    const Vector outputs = scales_.head(count_).cwiseQuotient(solution_->responses.diagonal());
    return (form.responses * outputs.asDiagonal()).rowwise().stableNorm();
  }

  // At each point, against the formulas' own terms where those are larger than their natural size.
  static Vector misses_of(const LinearForm& form, const Vector& weights) {
    return (form.values * weights.cwiseMin(form.derivatives.cwiseInverse()).asDiagonal())
        .rowwise()
        .norm();
  }

  bool linearise() {
    Index conditions = 0, blocks = 0, tables = 0;
    for (const TermFormulas& term : problem_.terms) {
      if (term.place.kind == Placing::Kind::listed) ++tables;
      if (term.place.kind != Placing::Kind::boundary) continue;
      conditions += std::ssize(term.residuals);
      ++blocks;
    }
    const Points wanted{.layout = Layout::random,
                        .boundary = effort_.rows / 4 * blocks / std::max<Index>(conditions, 1) + 8};
    for (std::size_t i = 0; const TermFormulas& term : problem_.terms) {
      const Index sharers = term.place.kind == Placing::Kind::listed ? 2 * tables : 1,
                  most = effort_.rows / std::ssize(term.residuals) / sharers + 1;
      const PointSet all = i == 0 ? inner_ : fields_.fresh_points(i, wanted, {0, 5});
      const LinearForm& form =
          forms_.emplace_back(fields_, parameters_, term.formulas(), problem_, all.thinned(most));
      Vector& weights = weights_.emplace_back(natural_sizes(form).cwiseInverse());
      for (Index k = 0; const Residual& residual : term.residuals) {
        if (!std::isnormal(weights[k])) weights[k] = std::sqrt(residual.weight);
        if (term.weight * residual.weight == 0) weights[k] = 0;
        ++k;
      }
      const Vector misses = misses_of(form, weights);
      if (!misses.allFinite() || !form.points.columns.allFinite()) return false;
      // What a window's start misses is an error that it was handed, and no residual of its own.
      const bool own = !is_data(i) && term.key != "problem.windows";
      if (Index row = 0; own && root_mean_square(misses) > result_.residual) {
        result_.residual = root_mean_square(misses);
        misses.maxCoeff(&row);
        result_.worst_term = term.name;
        result_.worst_place = describe_point(problem_.domain, form.points.coordinates, row);
      }
      ++i;
    }
    return solution_->values.allFinite();
  }

  // Half of them anywhere, and half where the equation is missed most.
  [[nodiscard]] Matrix centres() const {
    const Vector misses = (forms_[0].values * weights_[0].asDiagonal()).rowwise().norm();
    const double high = quantile({misses.begin(), misses.end()}, 0.9);
    std::vector<Index> rows;
    for (Index i = 0; i < misses.size(); ++i) rows.insert(rows.end(), misses[i] > high ? 10 : 1, i);
    return forms_[0].points.coordinates(rows, Eigen::indexing::all);
  }

  // Calls visit(term, first row, rows) for the part of the stacked residuals that each term has.
  template <class Visit>
  void for_terms(const Visit& visit) const {
    Index first = 0;
    for (std::size_t i = 0; i < forms_.size(); first += forms_[i++].values.size())
      visit(i, first, forms_[i].values.size());
  }

  // What turns a term's residuals, in their natural sizes, into rows of the least squares.
  [[nodiscard]] double row_factor(std::size_t term) const {
    return (term == 0       ? 1
            : is_data(term) ? data_weight
                            : condition_weight) /
           std::sqrt(forms_[term].values.rows());
  }

  void assemble(const TrialSpace& space) {
    Index rows = 0;
    for (const LinearForm& form : forms_) rows += form.values.size();
    slopes_.resize(space.size(), rows);
    residuals_.resize(rows);
    for_terms([&](std::size_t term, Index first, Index count) {
      const LinearForm& form = forms_[term];
      const Vector factors = row_factor(term) * weights_[term].replicate(form.values.rows(), 1);
      space.apply(form, slopes_.middleCols(first, count));
      slopes_.middleCols(first, count) *= factors.asDiagonal();
      residuals_.segment(first, count) = form.values.transpose().reshaped().cwiseProduct(factors);
    });

    // The changes of the unknowns at the samples, and last those of the coefficients.
    const Index samples = solution_->values.rows(), inferred = problem_.coefficient_units.size();
    changes_.setZero(space.size(), samples * count_ + inferred);
    space.apply(*solution_, changes_.leftCols(samples * count_));
    const auto changes_of = [&](Index unknown) {
      return Eigen::Map<Matrix, 0, Eigen::OuterStride<>>(&changes_(0, unknown), space.size(),
                                                         samples, {space.size() * count_});
    };
    for (Index i = 0; i < count_; ++i) changes_of(i) /= scales_[i] * std::sqrt(samples);
    // A coefficient near 0 is held against the change of it that would upset the equations.
    natural_.conservativeResize(count_ + inferred);
    scales_.conservativeResize(count_ + inferred);
    for (Index i = 0; const auto& [name, value] : fields_.inferred(parameters_)) {
      const double unit = problem_.coefficient_units[i];
      natural_[count_ + i] = unit / std::max(slopes_.row(i).norm(), 1.0);
      scales_[count_ + i] = std::max(std::abs(value), least_variation * natural_[count_ + i]);
      changes_(i, samples * count_ + i) = unit / scales_[count_ + i];
      result_.coefficients.push_back({.name = name, .size = std::abs(value)});
      ++i;
    }

    Vector squares = Vector::Zero(space.size());
    for (const Matrix* matrix : {&slopes_, &changes_}) {
      for (const auto& column : matrix->colwise()) squares += column.cwiseAbs2();
    }
    units_ =
        squares.unaryExpr([](double sum) { return std::isnormal(sum) ? 1 / std::sqrt(sum) : 0; });
    for (Matrix* matrix : {&slopes_, &changes_}) {
      for (auto column : matrix->colwise())
        column = (units_.array() > 0).select(column.cwiseProduct(units_), 0);
    }
    for (Index i = 0; const ErrorEstimate::Part& part : result_.unknowns) {
      if (part.free_constant) changes_of(i).colwise() -= Vector(changes_of(i).rowwise().mean());
      ++i;
    }
    Symmetric gram;
    gram.clear(space.size());
    gram.add_gram(slopes_);
    while (!factor_.factor(gram, damping_)) damping_ *= 4;
  }

  [[nodiscard]] Vector least_squares(const Vector& wanted) const {
    return factor_.solve(slopes_ * wanted);
  }

  // The root mean square change of each unknown and coefficient, over its scale.
  [[nodiscard]] Vector sizes_of(const Vector& weights) const {
    const Vector change = changes_.transpose() * weights;
    const Index samples = solution_->values.rows();
    Vector sizes(scales_.size());
    sizes << change.head(samples * count_).reshaped(count_, samples).rowwise().norm(),
        change.tail(sizes.size() - count_).cwiseAbs();
    return sizes;
  }

  // By inverse iteration, the largest generalized singular value of the two Jacobians.
  void find_stability() {
    Vector change(changes_.cols());
    RandomStream(0, 0).fill_normal({Purpose::analysis},
                                   {change.data(), static_cast<std::size_t>(change.size())});
    for (int round = 0; round < 8; ++round) {
      throw_if_cancelled();
      freest_ = factor_.solve(changes_ * change.normalized());
      change = changes_.transpose() * freest_;
    }
    const double damped = damping_ * freest_.squaredNorm(),
                 resisted = (slopes_.transpose() * freest_).squaredNorm() + damped;
    result_.stability = change.norm() / std::sqrt(resisted);
    result_.singular =
        damped > singular_share * resisted && result_.stability > least_singular_stability;
    Index largest = 0;
    change.head(solution_->values.size()).cwiseAbs().maxCoeff(&largest);
    result_.freest_place =
        describe_point(problem_.domain, solution_->points.coordinates, largest / count_);
  }

  // The residual where formulas and tables change abruptly, and on many more points than the least
  // squares can take. What stands far above the usual there has been missed.
  void find_features() {
    constexpr double far_above = 10;
    for (std::size_t term = 0; term < forms_.size(); ++term) {
      const LinearForm& form = forms_[term];
      std::vector<WeightedPoints> sets = points_on_features(problem_, term, form.points);
      if (term == 0) {
        const auto count = static_cast<Index>(
            std::clamp(0.05 * effort_.cost(fields_) / fields_.point_cost(0), 100.0, 1e5));
        PointSet dense =
            fields_.fresh_points(0, {.layout = Layout::random, .interior = count}, {0, 6});
        const Vector shares =
            Vector::Constant(dense.count(), 1.0 / static_cast<double>(dense.count()));
        sets.push_back({std::move(dense), shares});
      }
      const Vector seen = (form.values * weights_[term].asDiagonal()).rowwise().norm();
      const double usual = quantile({seen.begin(), seen.end()}, 0.9);
      Vector weights = weights_[term];  // the term's program has the loss's weights in it
      for (Index k = 0; const Residual& residual : problem_.terms[term].residuals)
        weights[k++] /= residual.weight > 0 ? std::sqrt(residual.weight) : 1;
      for (const auto& [points, shares] : sets) {
        if (points.count() == 0) continue;
        const Eigen::ArrayXd misses =
            (fields_.run(parameters_, fields_.parts().programs[term], points) *
             weights.asDiagonal())
                .rowwise()
                .norm();
        const Vector masses =
            (misses.isFinite() && misses > far_above * usual).select(misses * shares.array(), 0);
        Index row = 0;
        if (masses.maxCoeff(&row) == 0 || masses.sum() <= missed_) continue;
        missed_ = masses.sum();
        result_.feature = {problem_.terms[term].name,
                           describe_point(problem_.domain, points.coordinates, row)};
      }
    }
  }

  // What noise in the data does, from refits with the signs of their residuals flipped at random.
  [[nodiscard]] Vector noise_errors(const Vector& left) const {
    constexpr int refits = 12;
    Vector squares = Vector::Zero(scales_.size());
    for (int refit = 0; refit < refits && !fields_.parts().experiment.problem.data.empty();
         ++refit) {
      Vector flipped(left.size());
      RandomStream(0, refit).fill_normal(
          {Purpose::analysis, 1}, {flipped.data(), static_cast<std::size_t>(flipped.size())});
      for_terms([&](std::size_t term, Index first, Index count) {
        // Where rows were left out of the check, all of them average the noise further.
        const double kept = static_cast<double>(forms_[term].points.count()) /
                            static_cast<double>(fields_.points_of(term).count());
        flipped.segment(first, count) *= is_data(term) ? std::sqrt(kept) : 0;
      });
      squares += sizes_of(least_squares(flipped.cwiseProduct(left))).cwiseAbs2() / refits;
    }
    return squares.cwiseSqrt();
  }

  // An error is relative to the truth, for which the corrected solution stands.
  void add_sizes(const Vector& correction) {
    const Vector change = changes_.transpose() * correction;
    const Index samples = solution_->values.rows();
    for (Index i = 0; ErrorEstimate::Part& part : result_.unknowns) {
      const Vector values = solution_->values.col(i) + scales_[i] * std::sqrt(samples) *
                                                           change(Eigen::seqN(i, samples, count_));
      part.mean = part.free_constant ? 0 : values.mean();
      part.variation = deviation_of(values);
      part.size = part.free_constant ? part.variation : root_mean_square(values);
      ++i;
    }
  }

  void add_errors(const Vector& correction) {
    const Vector explained = slopes_.transpose() * correction, left = residuals_ + explained;
    double before = 0, after = 0, unexplained = 0;
    for_terms([&](std::size_t term, Index first, Index count) {
      if (is_data(term)) return;
      before += residuals_.segment(first, count).squaredNorm();
      after += left.segment(first, count).squaredNorm();
      unexplained += left.segment(first, count).lpNorm<1>() / row_factor(term) /
                     static_cast<double>(forms_[term].values.rows());
    });
    // The residual that is left is taken to do as much harm, for its size, as the rest did.
    const double whole = std::sqrt(1 + std::min(after / explained.squaredNorm(), 100.0));
    const Vector errors = (std::isfinite(whole) ? whole : 1) * sizes_of(correction),
                 noise = noise_errors(left), freedom = sizes_of(freest_).normalized();
    if (result_.feature) result_.feature->error = result_.stability * missed_;
    // Newton's step says nothing once it is long enough to change J by more than 1/C.
    const bool curved = !std::ranges::all_of(forms_, &LinearForm::exact) &&
                        result_.stability * errors.maxCoeff() > 1;
    std::vector<Index> small;
    for (Index i = 0; i < errors.size(); ++i) {
      const double error = scales_[i] * std::hypot(errors[i], noise[i]);
      if (part(i).size < vanishing_size * natural_[i] && error >= vanishing_error * part(i).size)
        small.push_back(i);
    }
    if (!small.empty() && !holds_with_zero(small)) small.clear();
    double squares = 0, sizes = 0;
    for (Index i = 0; i < errors.size(); ++i) {
      ErrorEstimate::Part& each = part(i);
      const double error = scales_[i] * std::hypot(errors[i], noise[i]);
      each.vanishes = std::ranges::count(small, i) > 0;
      if (each.vanishes) each.size = each.variation = natural_[i];
      each.error = std::max(error / each.size, rounding_error);
      each.bound = scales_[i] / each.size *
                   std::max(result_.stability * std::max(unexplained, missed_), curved ? 1.0 : 0.0);
      each.freedom = freedom[i];
      if (i >= count_) continue;
      squares += std::pow(error / natural_[i], 2);
      sizes += each.vanishes ? 0 : std::pow(each.size / natural_[i], 2);
    }
    result_.overall = std::sqrt(squares / (sizes > 0 ? sizes : 1));
  }

  ErrorEstimate::Part& part(Index index) {
    return index < count_ ? result_.unknowns[static_cast<std::size_t>(index)]
                          : result_.coefficients[static_cast<std::size_t>(index - count_)];
  }

  // Whether the problem is met about as well with these parts set to 0. Their natural sizes are
  // only guesses, so each residual is held against what is left of it.
  [[nodiscard]] bool holds_with_zero(const std::vector<Index>& zeros) const {
    CompiledProblem problem = problem_;
    for (std::size_t term = 0; term < forms_.size(); ++term) {
      if (is_data(term)) continue;
      std::vector<Node> formulas = problem.terms[term].formulas();
      for (Node& formula : formulas) {
        formula = problem.algebra.replaced(formula, [&](const FormulaSymbol& symbol) {
          const Index index =
              symbol.index + (symbol.kind == FormulaSymbol::Kind::coefficient ? count_ : 0);
          return symbol.trained() && std::ranges::count(zeros, index) > 0
                     ? std::optional(problem.algebra.number(0))
                     : std::nullopt;
        });
      }
      const LinearForm form(fields_, parameters_, formulas, problem,
                            fields_.points_of(term).thinned(most_samples));
      // Where nothing is left, only rounding may be.
      const Vector sizes =
          natural_sizes(form).cwiseMax(1e-9 * weights_[term].cwiseInverse().cwiseMin(1));
      if (!(root_mean_square(misses_of(form, sizes.cwiseInverse())) <
            std::max(10 * result_.residual, 1e-5)))
        return false;
    }
    return true;
  }

  const Fields& fields_;
  const CompiledProblem& problem_;
  const Vector& parameters_;
  Effort effort_;
  Index count_;  // of the unknowns
  ErrorEstimate result_;

  PointSet inner_;
  Index spread_count_ = 0;              // of those that the range of each input has, at least
  std::optional<LinearForm> solution_;  // the unknowns, at the samples
  Vector natural_, scales_;             // of each unknown, then of each coefficient
  std::vector<LinearForm> forms_;       // by term
  std::vector<Vector> weights_;         // by term and residual

  // A row for each function of the trial space, which is counted in its `units_`.
  Matrix slopes_, changes_;
  Vector units_, residuals_, freest_;
  Symmetric factor_;
  double damping_ = least_damping, missed_ = 0;
};

}  // namespace

double estimate_cost(const Fields& fields) { return Effort(fields, 1).cost(fields); }

ErrorEstimate estimate_error(const Fields& fields, const Vector& parameters, double operations) {
  const FlushDenormals flush;
  return Estimator(fields, parameters, operations).run();
}

bool has_free_constant(const Fields& fields, int unknown) {
  const CompiledProblem& problem = fields.parts().problem;
  const FormulaSymbol value{FormulaSymbol::Kind::unknown, unknown};
  return !problem.transformed[static_cast<std::size_t>(unknown)] &&
         std::ranges::none_of(problem.terms, [&](const TermFormulas& term) {
           return term.weight > 0 && !term.place.periodic &&
                  std::ranges::count(problem.algebra.trained_in(term.formulas()), value) > 0;
         });
}

}  // namespace pinnscope
