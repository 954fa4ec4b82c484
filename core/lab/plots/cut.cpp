#include "core/lab/plots/cut.h"

#include <fmt/ranges.h>

#include "core/accuracy/assessment.h"
#include "core/lab/plots/streamlines.h"
#include "core/model/points.h"
#include "core/support/number_text.h"

namespace pinnscope {
namespace {

// A velocity (u, v) is known by its equation of continuity.
bool is_flow(const Fields& fields) {
  const CompiledProblem& problem = fields.parts().problem;
  const auto slope_of = [&](const char* name, int axis) {
    const auto index = std::ranges::find(problem.unknowns, name) - problem.unknowns.begin();
    return FormulaSymbol{FormulaSymbol::Kind::unknown, static_cast<int>(index), {axis}};
  };
  return problem.space_axes == 2 &&
         std::ranges::any_of(problem.terms[0].residuals, [&](const Residual& residual) {
           return std::ranges::is_permutation(problem.algebra.trained_in({&residual.formula, 1}),
                                              std::array{slope_of("u", 0), slope_of("v", 1)});
         });
}

}  // namespace

double held_share(const Fields& fields, const LabView& view, std::size_t axis) {
  const auto& [name, low, high] = fields.whole_domain()[axis];
  if (const auto chosen = view.slice.find(name); chosen != view.slice.end()) return chosen->second;
  const Matrix& all = fields.test_points();
  Matrix points = all(Eigen::seq(0, all.rows() - 1, (all.rows() / 100) | 1), Eigen::indexing::all);
  const double usual = fields.exact_of(fields.unknowns().front(), points).norm();
  for (const double share : {0.5, 0.4, 0.3}) {
    points.col(static_cast<Index>(axis)).setConstant(std::lerp(low, high, share));
    if (!(fields.exact_of(fields.unknowns().front(), points).norm() < 1e-6 * usual)) return share;
  }
  return 0.5;
}

std::vector<std::string> usual_quantities(const Fields& fields) {
  std::vector<std::string> quantities = fields.unknowns();
  if (is_flow(fields)) quantities.emplace_back("sqrt(u^2 + v^2)");
  return quantities;
}

std::string quantity_fault(const Fields& fields, const std::string& formula) {
  try {
    static_cast<void>(fields.program_of({&formula, 1}));
    static_cast<void>(fields.exact_of(formula, fields.test_points().topRows(1)));
    return "";
  } catch (const InputError& error) {
    return error.what();
  }
}

Cut::Cut(const Fields& fields, const LabView& view, std::vector<std::size_t> axes)
    : fields_(fields),
      estimate_(view.estimate),
      domain_(fields.whole_domain()),
      axes_(std::move(axes)),
      side_(axes_.size() == 1               ? (fields.parts().pieces.empty() ? 201 : 1001)
            : fields.parts().problem.region ? 128
                                            : 64),
      quantity_(!view.quantity.empty() && quantity_fault(fields, view.quantity).empty()
                    ? view.quantity
                    : fields.unknowns().front()),
      points_(axes_.size() == 1 ? side_ : side_ * side_, std::ssize(domain_)) {
  for (std::size_t index = 0; index < domain_.size(); ++index) {
    const auto& [name, low, high] = domain_[index];
    auto column = points_.col(static_cast<Index>(index));
    const Vector nodes = Vector::LinSpaced(side_, low, high);
    const double held = is_held(static_cast<Index>(index))
                            ? std::lerp(low, high, held_share(fields, view, index))
                            : 0;
    for (Index row = 0; row < column.size(); ++row) {
      column[row] = index == axes_.front()  ? nodes[row % side_]
                    : index == axes_.back() ? nodes[row / side_]
                                            : held;
    }
  }
  if (from_reference()) take_reference();
  mask_ = Vector::Zero(points_.rows());
  fields.mask(points_, mask_);
  if (!from_reference()) {
    truth_points_ = points_;
    truth_ = fields.exact_of(quantity_, points_);
  }
  if (truth_.size() > 0 && (!from_reference() || axes_.size() == 2)) truth_ += mask_;
}

Vector Cut::whole_truth() const {
  if (axes_.size() == domain_.size()) return truth_;
  const Vector others = fields_.truth_of(quantity_);
  Vector all(truth_.size() + others.size());
  all << truth_, others;
  return all;
}

bool Cut::is_held(Index axis) const {
  return std::ranges::count(axes_, static_cast<std::size_t>(axis)) == 0;
}

bool Cut::is_plane_of_space() const {
  return fields_.parts().problem.space_axes == 2 && axes_ == std::vector<std::size_t>{0, 1};
}

// Along the coordinates that are held, in shares of their ranges.
Vector Cut::distances_to(const Matrix& points) const {
  Vector distances = Vector::Zero(points.rows());
  for (Index axis = 0; const auto& [name, low, high] : domain_) {
    if (is_held(axis))
      distances = distances.cwiseMax((points.col(axis).array() - points_(0, axis)).abs().matrix() /
                                     (high - low));
    ++axis;
  }
  return distances;
}

// Each row goes to its own node, and each node then passes the nearest that it knows of to the
// next.
std::vector<Index> Cut::nearest_rows(const std::vector<Index>& rows) const {
  Matrix places = fields_.test_points()(Eigen::indexing::all, axes_);
  for (Index i = 0; const std::size_t axis : axes_) {
    places.col(i) = (places.col(i).array() - domain_[axis].low) /
                    (domain_[axis].high - domain_[axis].low) * static_cast<double>(side_ - 1);
    ++i;
  }
  std::vector<Index> nearest(static_cast<std::size_t>(side_ * side_), rows.front());
  const auto at = [&](Index x, Index y) -> Index& {
    return nearest[static_cast<std::size_t>(std::clamp<Index>(y, 0, side_ - 1) * side_ +
                                            std::clamp<Index>(x, 0, side_ - 1))];
  };
  const auto offer = [&](Index x, Index y, Index row) {
    const Eigen::RowVector2d node(x, y);
    if ((places.row(row) - node).squaredNorm() < (places.row(at(x, y)) - node).squaredNorm())
      at(x, y) = row;
  };
  for (const Index row : rows) offer(std::lround(places(row, 0)), std::lround(places(row, 1)), row);
  for (const Index way : {1, -1, 1}) {
    for (Index i = 0; i < side_ * side_; ++i) {
      const Index node = way > 0 ? i : side_ * side_ - 1 - i, x = node % side_, y = node / side_;
      for (const Index row :
           {at(x - way, y), at(x - 1, y - way), at(x, y - way), at(x + 1, y - way)})
        offer(x, y, row);
    }
  }
  return nearest;
}

// The cut moves to the reference's nearest slice, if it has slices.
void Cut::take_reference() {
  const Vector truth = fields_.truth_of(quantity_);
  if (truth.size() == 0) return;
  const Matrix& all = fields_.test_points();
  const Matrix asked = points_;
  Index nearest = 0;
  distances_to(all).minCoeff(&nearest);
  for (Index axis = 0; axis < all.cols(); ++axis) {
    if (is_held(axis)) points_.col(axis).setConstant(all(nearest, axis));
  }
  const Vector distances = distances_to(all), positions = along(all);
  std::vector<Index> rows =
      indices_where(all.rows(), [&](Index row) { return distances[row] < 1e-6; });
  if (std::ssize(rows) < std::min<Index>(all.rows(), 8)) {
    points_ = asked;
    return;
  }
  std::ranges::sort(rows, {}, [&](Index row) { return positions[row]; });
  if (axes_.size() == 2) rows = nearest_rows(rows);
  truth_points_ = all(rows, Eigen::indexing::all);
  truth_ = truth(rows);
}

Vector Cut::values(const Solution& solution) const {
  return solution.values(quantity_, points_) + mask_;
}

Vector Cut::errors(const Solution& solution) const {
  return (solution.values(quantity_, truth_points_) - truth_).cwiseAbs();
}

Vector Cut::estimated_errors(const Vector& parameters) const {
  if (!estimate_ || !estimate_->is_about(fields_.parts().experiment, parameters)) return {};
  return correction_of(*estimate_->correction, quantity_, points_).cwiseAbs() + mask_;
}

std::string Cut::estimate_title() const {
  const bool sure = assess(fields_, *estimate_).trust == Trust::trusted;
  return fmt::format("Estimated error{}{}", where(), sure ? "" : ", which may be far larger");
}

std::optional<Series> Cut::measurements() const {
  Series series{
      .label = std::ssize(axes_) == points_.cols() ? "data" : "data within 2% of the slice",
      .shape = Series::Shape::open_points,
      .style = Style::reference()};
  for (const DataBlock& block : fields_.parts().experiment.problem.data) {
    const std::vector<std::string>& names = block.table.columns;
    const Index column = std::ranges::find(names, quantity_) - names.begin();
    if (column == std::ssize(names) || column < points_.cols()) continue;
    const Matrix table = Eigen::Map<const Matrix>(block.table.values.data(), std::ssize(names),
                                                  static_cast<Index>(block.table.rows()))
                             .transpose();
    const Vector distances = distances_to(table);
    for (Index row = 0; row < table.rows(); ++row) {
      if (distances[row] > 0.02 || std::isnan(table(row, column))) continue;
      series.x.push_back(table(row, static_cast<Index>(axes_.front())));
      series.y.push_back(table(row, axes_.size() == 1 ? column : static_cast<Index>(axes_.back())));
    }
  }
  if (series.x.size() > 200) series.shape = Series::Shape::cloud;
  return series.x.empty() ? std::nullopt : std::optional(series);
}

// The mask is as coarse as the map, so each shape's own edge is drawn over it.
std::vector<Series> Cut::outlines() const {
  const CompiledProblem& problem = fields_.parts().problem;
  std::vector<Series> lines;
  for (const BoundaryPart& part : problem.parts()) {
    if (part.is_face() || !problem.region || !is_plane_of_space()) continue;
    lines.push_back(outline_through(points_on(problem, part, 128).coordinates));
  }
  return lines;
}

std::optional<Series> Cut::streamlines(const Solution& solution) const {
  if (!is_plane_of_space() || !is_flow(fields_)) return {};
  const Matrix velocity = solution.values(Formulas{"u", "v"}, points_).colwise() + mask_;
  return trace_streamlines(velocity, side_, domain_[0], domain_[1]);
}

std::string Cut::where() const {
  std::vector<std::string> held;
  for (Index axis = 0; const Interval& interval : domain_) {
    if (is_held(axis))
      held.push_back(fmt::format("{} = {}", interval.name, number_text(points_(0, axis), 3)));
    ++axis;
  }
  if (held.empty()) return {};
  return held.size() > 2 ? " on a slice" : fmt::format(" at {}", fmt::join(held, ", "));
}

Axis Cut::axis(std::size_t which) const {
  const auto& [name, low, high] = domain_[axes_[which]];
  return {.label = name, .least = low, .greatest = high, .link = "coordinate " + name};
}

Panel Cut::map_panel(std::string id, std::string title, std::vector<double> values) const {
  Panel panel{.id = std::move(id),
              .title = std::move(title),
              .x = axis(0),
              .y = axis(1),
              .equal_scales = is_plane_of_space()};
  panel.map = ColourMap{.columns = static_cast<int>(side_),
                        .rows = static_cast<int>(side_),
                        .x_first = *panel.x.least,
                        .x_last = *panel.x.greatest,
                        .y_first = *panel.y.least,
                        .y_last = *panel.y.greatest,
                        .values = std::move(values),
                        .smooth = true};
  return panel;
}

}  // namespace pinnscope
