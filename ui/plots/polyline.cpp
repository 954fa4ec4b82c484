// Each of these is one pass over the points, as they run for every curve of every frame.
#include "ui/plots/polyline.h"

#include <algorithm>
#include <cmath>

namespace pinnscope {
namespace {

bool is_gap(QPointF point) { return std::isnan(point.x() + point.y()); }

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

std::vector<QPolygonF> clipped(const QPolygonF& line, const QRectF& area) {
  std::vector<QPolygonF> pieces;
  bool joined = false;  // the last piece ends at line[i - 1]
  for (qsizetype i = 0; i < line.size(); ++i) {
    const QPointF to = line[i];
    if (is_gap(to)) {
      joined = false;
      continue;
    }
    const QPointF from = i > 0 && !is_gap(line[i - 1]) ? line[i - 1] : to;
    double enter = 0;
    double leave = 1;
    narrow(from.x(), to.x(), area.left(), area.right(), enter, leave);
    narrow(from.y(), to.y(), area.top(), area.bottom(), enter, leave);
    if (enter > leave) {
      joined = false;
      continue;
    }
    if (!joined) pieces.emplace_back().append(from + enter * (to - from));
    if (from != to) pieces.back().append(leave == 1 ? to : from + leave * (to - from));
    joined = leave == 1;
  }
  return pieces;
}

QPolygonF thinned(const QPolygonF& line, double column) {
  QPolygonF kept;
  for (qsizetype first = 0, end = 0; first < line.size(); first = end) {
    const double edge = (std::floor(line[first].x() / column) + 1) * column;
    qsizetype least = first;
    qsizetype greatest = first;
    for (end = first + 1; end < line.size() && line[end].x() < edge; ++end) {
      if (line[end].y() < line[least].y()) least = end;
      if (line[end].y() > line[greatest].y()) greatest = end;
    }
    const auto [earlier, later] = std::minmax(least, greatest);
    if (first == 0 && earlier != 0) kept.append(line.first());
    kept.append(line[earlier]);
    if (later != earlier) kept.append(line[later]);
    if (end == line.size() && later != end - 1) kept.append(line.last());
  }
  return kept;
}

QPolygonF straightened(const QPolygonF& line, double tolerance) {
  if (line.size() < 3) return line;
  QPolygonF kept{line.first()};
  QPointF heading = line[1] - line[0];
  for (qsizetype i = 2; i < line.size(); ++i) {
    const QPointF offset = line[i] - kept.last();
    const double across = heading.x() * offset.y() - heading.y() * offset.x();
    const bool onward = QPointF::dotProduct(heading, line[i] - line[i - 1]) > 0;
    if (onward &&
        across * across <= tolerance * tolerance * QPointF::dotProduct(heading, heading)) {
      continue;
    }
    kept.append(line[i - 1]);
    heading = line[i] - line[i - 1];
  }
  kept.append(line.last());
  return kept;
}

QPolygonF confined(const QPolygonF& line, const QRectF& area) {
  const QRectF strip(area.left(), -1e12, area.width(), 2e12);
  const auto held = [&](QPointF point) {
    return QPointF(point.x(), std::clamp(point.y(), area.top(), area.bottom()));
  };
  QPolygonF result;
  for (const QPolygonF& piece : clipped(line, strip)) {
    result.append(held(piece.first()));
    for (qsizetype i = 1; i < piece.size(); ++i) {
      const QPointF from = piece[i - 1];
      const QPointF to = piece[i];
      double enter = 0;
      double leave = 1;
      narrow(from.y(), to.y(), area.top(), area.bottom(), enter, leave);
      if (enter > 0 && enter <= leave) result.append(held(from + enter * (to - from)));
      if (leave < 1 && enter <= leave) result.append(held(from + leave * (to - from)));
      result.append(held(to));
    }
  }
  return result;
}

}  // namespace pinnscope
