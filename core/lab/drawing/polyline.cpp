// Each of these is one pass over the points, as they run for every curve of every frame.
#include "core/lab/drawing/polyline.h"

#include <algorithm>
#include <cmath>

namespace pinnscope::drawing {
namespace {

double dot(Point one, Point other) { return one.x * other.x + one.y * other.y; }
bool is_gap(Point point) { return std::isnan(point.x + point.y); }

// Liang–Barsky: narrows [enter, leave] to where from + t·(to − from) lies in [low, high].
void narrow(double from, double to, double low, double high, double& enter, double& leave) {
  if (from == to) {
    if (from < low || from > high) leave = -1;
    return;
  }
  const double first = (low - from) / (to - from);
  const double second = (high - from) / (to - from);
  enter = std::max(enter, std::min(first, second));
  leave = std::min(leave, std::max(first, second));
}

}  // namespace

std::vector<Points> clipped(const Points& line, const Box& area) {
  std::vector<Points> pieces;
  bool joined = false;  // the last piece ends at line[i - 1]
  for (std::size_t i = 0; i < line.size(); ++i) {
    const Point to = line[i];
    if (is_gap(to)) {
      joined = false;
      continue;
    }
    const Point from = i > 0 && !is_gap(line[i - 1]) ? line[i - 1] : to;
    double enter = 0;
    double leave = 1;
    narrow(from.x, to.x, area.left, area.right(), enter, leave);
    narrow(from.y, to.y, area.top, area.bottom(), enter, leave);
    if (enter > leave) {
      joined = false;
      continue;
    }
    if (!joined) pieces.emplace_back().push_back(from + enter * (to - from));
    if (from != to) pieces.back().push_back(leave == 1 ? to : from + leave * (to - from));
    joined = leave == 1;
  }
  return pieces;
}

Points thinned(const Points& line, double column) {
  Points kept;
  for (std::size_t first = 0, end = 0; first < line.size(); first = end) {
    const double edge = (std::floor(line[first].x / column) + 1) * column;
    std::size_t least = first;
    std::size_t greatest = first;
    for (end = first + 1; end < line.size() && line[end].x < edge; ++end) {
      if (line[end].y < line[least].y) least = end;
      if (line[end].y > line[greatest].y) greatest = end;
    }
    const auto [earlier, later] = std::minmax(least, greatest);
    if (first == 0 && earlier != 0) kept.push_back(line.front());
    kept.push_back(line[earlier]);
    if (later != earlier) kept.push_back(line[later]);
    if (end == line.size() && later != end - 1) kept.push_back(line.back());
  }
  return kept;
}

Points straightened(const Points& line, double tolerance) {
  if (line.size() < 3) return line;
  Points kept{line.front()};
  Point heading = line[1] - line[0];
  for (std::size_t i = 2; i < line.size(); ++i) {
    const Point offset = line[i] - kept.back();
    const double across = heading.x * offset.y - heading.y * offset.x;
    const bool onward = dot(heading, line[i] - line[i - 1]) > 0;
    if (onward && across * across <= tolerance * tolerance * dot(heading, heading)) {
      continue;
    }
    kept.push_back(line[i - 1]);
    heading = line[i] - line[i - 1];
  }
  kept.push_back(line.back());
  return kept;
}

Points confined(const Points& line, const Box& area) {
  const Box strip{area.left, -1e12, area.width, 2e12};
  const auto held = [&](Point point) {
    return Point{point.x, std::clamp(point.y, area.top, area.bottom())};
  };
  Points result;
  for (const Points& piece : clipped(line, strip)) {
    result.push_back(held(piece.front()));
    for (std::size_t i = 1; i < piece.size(); ++i) {
      const Point from = piece[i - 1];
      const Point to = piece[i];
      double enter = 0;
      double leave = 1;
      narrow(from.y, to.y, area.top, area.bottom(), enter, leave);
      if (enter > 0 && enter <= leave) result.push_back(held(from + enter * (to - from)));
      if (leave < 1 && enter <= leave) result.push_back(held(from + leave * (to - from)));
      result.push_back(held(to));
    }
  }
  return result;
}

}  // namespace pinnscope::drawing
