#include "core/lab/plots/streamlines.h"

namespace pinnscope {
namespace {

using Point = Eigen::Vector2d;
constexpr double gap = std::numeric_limits<double>::quiet_NaN();

// Works in the unit square. A line ends in a cell that another has been through.
class Tracer {
 public:
  Tracer(const Matrix& velocity, Index side, Point ranges)
      : velocity_(velocity), side_(side), ranges_(std::move(ranges)) {}

  static constexpr int cells = 20;

  std::vector<Point> line_from(const Point& seed) {
    if (owner_of(seed) != 0) return {};
    ++line_;
    std::vector<Point> line{seed};
    if (!extend(line, 1)) {
      std::ranges::reverse(line);
      extend(line, -1);
      std::ranges::reverse(line);
    }
    if (line.size() > 20) return line;
    std::ranges::replace(owners_, line_, 0);
    return {};
  }

 private:
  static constexpr double step = 0.008;

  int& owner_of(const Point& point) {
    const auto cell = [](double share) {
      return static_cast<std::size_t>(std::min<double>(share * cells, cells - 1));
    };
    return owners_[cell(point.y()) * cells + cell(point.x())];
  }

  [[nodiscard]] Point direction_at(const Point& point) const {
    if (!(point.minCoeff() >= 0 && point.maxCoeff() < 1 && point.allFinite())) return {gap, gap};
    const Point nodes = point * static_cast<double>(side_ - 1),
                within = nodes - nodes.array().floor().matrix();
    const Index corner = static_cast<Index>(nodes.y()) * side_ + static_cast<Index>(nodes.x());
    const auto along = [&](Index first) -> Point {
      return (1 - within.x()) * velocity_.row(first) + within.x() * velocity_.row(first + 1);
    };
    const Point flow = ((1 - within.y()) * along(corner) + within.y() * along(corner + side_))
                           .cwiseQuotient(ranges_);
    return flow / flow.norm();
  }

  // By the midpoint rule. True if the line comes back to where it began.
  bool extend(std::vector<Point>& line, double way) {
    for (int count = 0; count < 500; ++count) {
      const Point from = line.back(), first = direction_at(from);
      const Point next = from + way * step * direction_at(from + way * step / 2 * first);
      if (!(direction_at(next).dot(first) > 0) || (owner_of(next) != 0 && owner_of(next) != line_))
        return false;
      owner_of(next) = line_;
      line.push_back(next);
      if (count > 10 && (next - line.front()).norm() < 1.5 * step) return true;
    }
    return false;
  }

  const Matrix& velocity_;
  Index side_;
  Point ranges_;
  std::array<int, std::size_t{cells} * cells> owners_{};
  int line_ = 0;
};

}  // namespace

Series trace_streamlines(const Matrix& velocity, Index side, const Interval& x, const Interval& y) {
  Series series{.label = "streamlines", .shape = Series::Shape::path, .style = Style::guide()};
  const auto add = [&](const std::vector<Point>& line) {
    for (const Point& point : line) {
      series.x.push_back(std::lerp(x.low, x.high, point.x()));
      series.y.push_back(std::lerp(y.low, y.high, point.y()));
    }
    series.x.push_back(gap);
    series.y.push_back(gap);
  };
  Tracer tracer(velocity, side, {x.high - x.low, y.high - y.low});
  constexpr int count = Tracer::cells * Tracer::cells;
  for (int i = 0; i < count; ++i) {
    const auto [row, column] = std::div((count / 2 + 153 * i) % count, Tracer::cells);  // scattered
    const std::vector<Point> line =
        tracer.line_from(Point(column + 0.5, row + 0.5) / Tracer::cells);
    if (line.empty()) continue;
    add(line);
    const Point& tip = line[line.size() / 2];
    const Point back = line[line.size() / 2 - 2] - tip, across(back.y() / 2, -back.x() / 2);
    add({tip + back + across, tip, tip + back - across});
  }
  return series;
}

Series outline_through(const Matrix& points) {
  Series series{.shape = Series::Shape::path, .style = Style::guide()};
  if (points.rows() < 2) return series;
  const Matrix plane = points.leftCols(2);
  const auto distances_from = [&](Index row) -> Vector {
    return (plane.rowwise() - plane.row(row)).rowwise().norm();
  };
  const auto add = [&](double x, double y) {
    series.x.push_back(x);
    series.y.push_back(y);
  };
  // Farther than a few of the widest spacings, two points are on different stretches.
  double reach = 0;
  for (Index row = 0; row < plane.rows(); ++row) {
    Vector distances = distances_from(row);
    distances[row] = std::numeric_limits<double>::infinity();
    reach = std::max(reach, 3 * distances.minCoeff());
  }
  Vector taken = Vector::Zero(plane.rows());
  for (Index count = 0, row = 0, first = 0; count < plane.rows(); ++count) {
    add(plane(row, 0), plane(row, 1));
    taken[row] = std::numeric_limits<double>::infinity();
    const Vector distances = distances_from(row);
    if ((distances + taken).minCoeff(&row) <= reach) continue;
    if (distances[first] <= reach) add(plane(first, 0), plane(first, 1));
    add(gap, gap);
    first = row;
  }
  return series;
}

}  // namespace pinnscope
