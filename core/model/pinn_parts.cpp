#include "core/model/pinn_parts.h"

#include <set>

#include "core/model/held_parts.h"
#include "core/model/points.h"
#include "core/model/posing.h"
#include "core/model/region.h"
#include "core/model/scaling.h"
#include "core/model/windows.h"

namespace pinnscope {
namespace {

class Preparer {
 public:
  explicit Preparer(PinnParts& parts)
      : parts_(parts), experiment_(parts.experiment), problem_(parts.problem) {}

  void run() {
    if (!problem_.mistakes.empty()) throw InputError(problem_.mistakes);
    attempt("network.transform", [&] { drop_needless_defaults(problem_); });
    parts_.whole_domain = problem_.domain;
    const bool marched = !experiment_.problem.windows.empty();
    if (marched) {
      add_truth();
      attempt("problem.windows", [&] { enter_window(parts_); });
    }
    for (const TermFormulas& term : problem_.terms) place(term);
    if (!marched) add_truth();
    if (experiment_.problem.scale == Scaling::automatic) {
      if (!experiment_.scale_notice.empty()) problem_.notices.push_back(experiment_.scale_notice);
      attempt("problem.scale", [&] { scale_automatically(experiment_.problem, problem_); });
    }
    for (std::size_t i = 0; i < problem_.terms.size(); ++i)
      compile(problem_.terms[i], parts_.points[i]);
    attempt("network", [&] {
      std::vector<Node> unknowns;
      unknowns.reserve(parts_.solved.size());
      for (const int index : parts_.solved) unknowns.push_back(problem_.unknown(index));
      parts_.solution = compile_term(problem_, unknowns);
      parts_.first_unknown = compile_term(problem_, {problem_.unknown(0)});
    });
    if (experiment_.points.layout == Layout::sobol && experiment_.points.seed != 0) {
      problem_.notices.emplace_back(
          "Sobol points take no seed, so points.seed does not change the training points; "
          "layout = \"random\" does.");
    }
    if (!marched) std::ranges::move(check_posing(parts_), std::back_inserter(parts_.warnings));
  }

 private:
  [[noreturn]] void refuse(const std::string& key, const std::string& message) const {
    throw InputError(std::vector{experiment_.origin.diagnose(key, message)});
  }

  void attempt(const std::string& key, const std::function<void()>& action) const {
    try {
      action();
    } catch (const formula::Error& error) {
      refuse(key, error.what());
    }
  }

  void place(const TermFormulas& term) {
    for (const BoundaryPart& part : term.place.parts) {
      if (!problem_.region || !part.named || points_on(problem_, part, 1).count() > 0) continue;
      refuse(term.key + ".where",
             fmt::format("has {}, but no part of the region's boundary lies on it", part.name));
    }
    parts_.points.push_back(
        place_points(problem_, term.place, experiment_.points, {experiment_.points.seed, 0}));
    if (parts_.points.back().count() > 0) return;
    if (term.place.only) refuse(term.key + ".only", "holds at none of the block's points");
    if (term.place.kind != Placing::Kind::interior)
      refuse(term.key + ".where", "has no points in the region");
    if (place_points(problem_, term.place, {.layout = Layout::sobol, .interior = 1}, {0, 0})
            .count() > 0)
      refuse("points.grid", "has no node inside the region; make it finer");
    refuse("problem.region", "is empty: no point of the domain lies in it");
  }

  // Moved a little way into the domain, but not off a boundary.
  [[nodiscard]] PointSet moved(PointSet points) const {
    for (Index row = 0; row < points.coordinates.rows(); ++row) {
      Vector shift(problem_.axes());
      for (Index axis = 0; const auto& [name, low, high] : problem_.domain) {
        const double way = points.coordinates(row, axis) > (low + high) / 2 ? -1 : 1;
        shift[axis] = 1e-5 * way * (high - low) * std::sqrt(static_cast<double>(axis + 2));
        ++axis;
      }
      if (points.normals.size() > 0)
        shift -= points.normals.row(row).dot(shift) * points.normals.row(row);
      points.coordinates.row(row) += shift;
    }
    return points;
  }

  // A formula may be singular on a set of measure zero, as 1/r is on an axis. It is not, if it is
  // singular next to those points too.
  template <class Singular>
  void drop_singular(const std::string& key, PointSet& points, bool movable,
                     const Singular& singular_in) {
    const std::vector<Index> rows = singular_in(points);
    if (rows.empty()) return;
    const PointSet unpaired =
        PointSet{points.coordinates, points.normals, points.columns}.subset(rows);
    const std::vector<Index> lasting =
        movable ? singular_in(moved(unpaired)) : std::vector<Index>{0};
    PointSet rest = without_rows(points, rows);
    if (!lasting.empty() || rest.count() == 0)
      refuse(key, "is not finite at " + describe_point(problem_.domain, unpaired.coordinates,
                                                       lasting.empty() ? 0 : lasting[0]));
    const std::string message = fmt::format(
        "is not finite at {}{}, so {} left out; if the solution needs a condition there, give it "
        "as a block",
        describe_point(problem_.domain, unpaired.coordinates, 0),
        rows.size() == 1 ? "" : fmt::format(" and {} more points", rows.size() - 1),
        rows.size() == 1 ? "that point is" : "they are");
    parts_.warnings.push_back({"dropped-points", experiment_.origin.diagnose(key, message).text()});
    points = std::move(rest);
  }

  void compile(const TermFormulas& term, PointSet& points) {
    const std::string key = term.residuals.size() == 1 ? term.residuals[0].key : term.key;
    std::vector<Node> weighted;
    attempt(key, [&] {
      for (const Residual& residual : term.residuals)
        weighted.push_back(problem_.algebra.scaled(std::sqrt(residual.weight), residual.formula));
      parts_.programs.push_back(compile_term(problem_, weighted));
    });
    const TermProgram& program = *parts_.programs.back();
    drop_singular(key, points, term.place.kind != Placing::Kind::listed, [&](const PointSet& set) {
      return singular_rows(program, program.columns.at(set));
    });
  }

  void add_reference() {
    const DataTable& reference = experiment_.problem.reference;
    const Matrix all =
        Eigen::Map<const Matrix>(reference.values.data(), std::ssize(reference.columns),
                                 static_cast<Index>(reference.rows()))
            .transpose();
    // A mesh's nodes on a curved boundary are saved with few digits.
    std::vector<Index> rows = Region(problem_).rows_inside(all, 1e-4);
    if (rows.empty())
      refuse("problem.reference", "has no row inside the region: all lie outside it");
    const std::size_t gaps = std::erase_if(rows, [&](Index row) { return all.row(row).hasNaN(); });
    if (rows.empty()) refuse("problem.reference", "has no row with a value in each of its columns");
    if (gaps > 0) {
      problem_.notices.push_back(
          fmt::format("The reference lacks a value in {} of its {} rows, so the error is measured "
                      "on the others.",
                      gaps, all.rows()));
    }
    const Matrix table = all(rows, Eigen::indexing::all);
    parts_.test_points = table.leftCols(problem_.axes());
    parts_.truth = table.rightCols(table.cols() - problem_.axes()).reshaped();
    for (int index = 0; const std::string& name : problem_.unknowns) {
      if (std::ranges::count(reference.columns, name) > 0) parts_.solved.push_back(index);
      ++index;
    }
    parts_.from_reference = true;
  }

  void add_truth() {
    const bool known = problem_.has_exact();
    if (!known && experiment_.problem.reference.rows() > 0) return add_reference();
    PointSet test{make_test_points(problem_, experiment_.points)};
    if (test.count() == 0)
      refuse("points.test", "leaves no test point inside the region; raise it");
    std::vector<Node> exact;
    for (int index = 0; const std::optional<Node> each : problem_.exact) {
      if (each || !known) parts_.solved.push_back(index);
      if (each) exact.push_back(*each);
      ++index;
    }
    Matrix values = evaluate(problem_, exact, test);
    if (!values.allFinite()) {
      drop_singular("problem.exact", test, true, [&](const PointSet& set) {
        const Matrix there = evaluate(problem_, exact, set);
        return indices_where(there.rows(), [&](Index row) { return !there.row(row).allFinite(); });
      });
      values = evaluate(problem_, exact, test);
    }
    parts_.truth = values.reshaped();
    parts_.test_points = std::move(test.coordinates);
  }

  PinnParts& parts_;
  const Experiment& experiment_;
  CompiledProblem& problem_;
};

}  // namespace

std::shared_ptr<const PinnParts> prepare_pinn(const Experiment& experiment) {
  const auto parts =
      std::make_shared<PinnParts>(PinnParts{experiment, compile_problem(experiment)});
  Preparer(*parts).run();
  return parts;
}

PointSet without_rows(const PointSet& points, std::span<const Index> rows) {
  if (rows.empty()) return points;
  std::set<Index> dropped;
  for (const Index row : rows) dropped.insert(row % points.count());
  return points.subset(
      indices_where(points.count(), [&](Index i) { return !dropped.contains(i); }));
}

}  // namespace pinnscope
