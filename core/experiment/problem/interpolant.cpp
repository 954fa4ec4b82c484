#include "core/experiment/problem/interpolant.h"

#include <fmt/format.h>

#include <Eigen/QR>
#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

#include "core/formula/graph.h"
#include "core/support/limits.h"

namespace pinnscope {
namespace {

// Whether the points, a column each, reach out in every direction: their least spread is over a
// hundredth of their greatest.
bool spans_space(const Matrix& points) {
  const Matrix centred = points.colwise() - points.rowwise().mean();
  const Vector pivots =
      Matrix(centred.transpose()).colPivHouseholderQr().matrixQR().diagonal().cwiseAbs();
  return pivots.size() == points.rows() && pivots.minCoeff() > 0.01 * pivots.maxCoeff();
}

}  // namespace

Interpolant::Interpolant(Matrix samples, Vector values)
    : samples_(std::move(samples)),
      values_(std::move(values)),
      low_(samples_.rowwise().minCoeff()),
      high_(samples_.rowwise().maxCoeff()) {
  if ((low_.array() == high_.array()).any())
    throw formula::Error("has a coordinate that never varies; leave that column out");
  if (arrange_as_grid()) return;
  if (samples_.rows() == 1)
    throw formula::Error("has two rows at the same point; for a jump, move one of them a little");
  if (std::cmp_greater(values_.size(), limits::scattered_field_rows)) {
    throw formula::Error(
        fmt::format("has {} rows that are no full grid, past the limit of {}; is a row missing, or "
                    "there twice?",
                    values_.size(), limits::scattered_field_rows));
  }
  nodes_.clear();
  samples_ = (high_ - low_).cwiseInverse().asDiagonal() * samples_;
  spanning_ = spans_space(samples_);
}

bool Interpolant::arrange_as_grid() {
  double total = 1;
  for (const auto& row : samples_.rowwise()) {
    std::vector<double>& nodes = nodes_.emplace_back(row.begin(), row.end());
    std::ranges::sort(nodes);
    nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
    total *= static_cast<double>(nodes.size());
  }
  if (total != static_cast<double>(values_.size())) return false;
  Vector arranged = Vector::Constant(values_.size(), std::numeric_limits<double>::quiet_NaN());
  for (Index sample = 0; sample < values_.size(); ++sample) {
    Index at = 0, stride = 1, axis = 0;
    for (const std::vector<double>& nodes : nodes_) {
      at += stride * (std::ranges::lower_bound(nodes, samples_(axis++, sample)) - nodes.begin());
      stride *= std::ssize(nodes);
    }
    arranged[at] = values_[sample];
  }
  if (arranged.hasNaN()) return false;
  values_ = arranged;
  return true;
}

double Interpolant::at(const Vector& point, Index axis) const {
  return nodes_.empty() ? among_samples(point, axis) : on_grid(point, axis);
}

double Interpolant::on_grid(const Vector& point, Index axis) const {
  std::vector<std::pair<Index, double>> corners{{0, 1}};  // where each is, and its weight
  Index stride = 1, each = 0;
  for (const std::vector<double>& nodes : nodes_) {
    const double position = std::clamp(point[each], nodes.front(), nodes.back());
    const auto above = std::upper_bound(nodes.begin() + 1, nodes.end() - 1, position);
    const double width = *above - above[-1];
    const double slope = position == point[each] ? 1 / width : 0;
    const double upper = each == axis ? slope : (position - above[-1]) / width;
    for (std::size_t i = 0, count = corners.size(); i < count; ++i) {
      const auto [at, weight] = corners[i];
      corners.emplace_back(at + stride * (above - nodes.begin()), weight * upper);
      corners[i] = {corners.back().first - stride, weight * (each == axis ? -slope : 1 - upper)};
    }
    stride *= std::ssize(nodes);
    ++each;
  }
  double sum = 0;
  for (const auto& [at, weight] : corners) sum += weight * values_[at];
  return sum;
}

double Interpolant::among_samples(const Vector& point, Index axis) const {
  const Vector range = high_ - low_, centre = point.cwiseQuotient(range);
  const Vector squares = (samples_.colwise() - centre).colwise().squaredNorm();
  std::vector<Index> nearest;
  for (Index count = 4 * (point.size() + 1);; count *= 2) {
    nearest.resize(static_cast<std::size_t>(std::min(values_.size(), count)));
    std::ranges::partial_sort_copy(std::views::iota(Index{0}, values_.size()), nearest,
                                   [&](Index a, Index b) { return squares[a] < squares[b]; });
    if (!spanning_ || count >= values_.size() ||
        spans_space(samples_(Eigen::indexing::all, nearest)))
      break;
  }
  Matrix plane(std::ssize(nearest), point.size() + 1);
  plane << Vector::Ones(plane.rows()),
      (samples_(Eigen::indexing::all, nearest).colwise() - centre).transpose();
  const Vector weights =
      (squares(nearest).array() + 1e-12 * squares[nearest.back()] + 1e-30).rsqrt();
  const Vector fit = (weights.asDiagonal() * plane)
                         .colPivHouseholderQr()
                         .solve(weights.cwiseProduct(values_(nearest)));
  return axis < 0 ? fit[0] : fit[axis + 1] / range[axis];
}

}  // namespace pinnscope
