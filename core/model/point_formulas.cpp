#include "core/model/point_formulas.h"

#include <fmt/ranges.h>

#include <numbers>

#include "core/simd/kernels.h"
#include "core/support/parallel.h"

namespace pinnscope {

PointSet PointSet::subset(std::vector<Index> kept) const {
  for (std::size_t i = 0, size = kept.size(); periodic && i < size; ++i)
    kept.push_back(kept[i] + count());
  const auto rows_of = [&](const Matrix& all) {
    return all.size() == 0 ? all : Matrix(all(kept, Eigen::indexing::all));
  };
  return {rows_of(coordinates), rows_of(normals), rows_of(columns), periodic};
}

// One from each run of rows, at a place that varies, so that a table's own period cannot show.
PointSet PointSet::thinned(Index most) const {
  if (count() <= most) return *this;
  std::vector<Index> kept;
  kept.reserve(static_cast<std::size_t>(most));
  for (Index i = 0; i < most; ++i) {
    const Index first = i * count() / most, length = (i + 1) * count() / most - first;
    const double place = std::fmod(std::numbers::phi * static_cast<double>(i), 1.0);
    kept.push_back(first + static_cast<Index>(place * static_cast<double>(length)));
  }
  return subset(std::move(kept));
}

void PointSet::append(const PointSet& more) {
  for (const auto member : {&PointSet::coordinates, &PointSet::normals}) {
    const Matrix& added = more.*member;
    if (added.rows() == 0) continue;
    (this->*member).conservativeResize((this->*member).rows() + added.rows(), added.cols());
    (this->*member).bottomRows(added.rows()) = added;
  }
}

PointFormulas::PointFormulas(const CompiledProblem& problem, std::span<const Node> formulas)
    : tape_(formula::compile(problem.algebra, formulas, problem.algebra.symbol_count())),
      fields_(problem.fields),
      field_axes_(problem.algebra.field_axes) {
  for (const Node node : problem.algebra.reachable(formulas)) {
    const auto entry = problem.algebra[node];
    if (entry.operation == formula::Operation::input)
      inputs_.emplace_back(entry.slot, problem.algebra.symbol_of(entry.slot));
  }
}

Vector PointFormulas::field_at(const FormulaSymbol& symbol, const Matrix& coordinates) const {
  const auto index = static_cast<std::size_t>(symbol.index);
  const Axes& axes = field_axes_[index];
  const Index along =
      symbol.axes.empty() ? -1 : std::ranges::find(axes, symbol.axes[0]) - axes.begin();
  Vector values(coordinates.rows());
  for (Index row = 0; row < values.size(); ++row) {
    throw_if_cancelled();
    values[row] = fields_[index]->at(coordinates(row, axes).transpose(), along);
  }
  return values;
}

Matrix PointFormulas::at(const PointSet& points,
                         const std::function<Vector(const FormulaSymbol&)>& trained) const {
  using Kind = FormulaSymbol::Kind;
  constexpr auto length = static_cast<Index>(simd::row_length);
  Matrix values(points.coordinates.rows(), std::ssize(tape_.outputs));
  if (values.size() == 0) return values;
  std::vector<Vector> inputs;
  inputs.reserve(inputs_.size());
  for (const auto& [row, symbol] : inputs_) {
    const Matrix& given = symbol.kind == Kind::normal   ? points.normals
                          : symbol.kind == Kind::column ? points.columns
                                                        : points.coordinates;
    inputs.push_back(symbol.trained()             ? trained(symbol)
                     : symbol.kind == Kind::field ? field_at(symbol, points.coordinates)
                                                  : Vector(given.col(symbol.index)));
  }
  const auto kernels = simd::row_kernels<double>();
  simd::Buffer<double> buffer(static_cast<std::size_t>(tape_.rows) * simd::row_length);
  Eigen::Map<Matrix> rows(buffer.data(), length, tape_.rows);
  for (Index first = 0; first < values.rows(); first += length) {
    throw_if_cancelled();
    const Index count = std::min(length, values.rows() - first);
    for (std::size_t i = 0; i < inputs.size(); ++i)
      rows.col(inputs_[i].first).head(count) = inputs[i].segment(first, count);
    kernels.run_tape(tape_.instructions, buffer.data(), static_cast<std::size_t>(count));
    values.middleRows(first, count) = rows(Eigen::seqN(0, count), tape_.outputs);
  }
  return values;
}

std::string describe_point(std::span<const Interval> domain, const Matrix& points, Index row) {
  std::vector<std::string> parts;
  for (const Interval& interval : domain) {
    parts.push_back(fmt::format("{} = {:.6g}", interval.name, points(row, std::ssize(parts))));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace pinnscope
