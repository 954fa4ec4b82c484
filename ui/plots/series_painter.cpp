// QCustomPlot's graphs spill out of their axes in SVG, and take 30 ms over a thick noisy curve. So
// series are clipped and thinned here, and the painter gets only what can be seen.
#include "ui/plots/series_painter.h"

#include <QPainter>
#include <algorithm>
#include <cmath>
#include <list>
#include <numbers>

#include "ui/plots/polyline.h"
#include "ui/plots/swings.h"

namespace pinnscope {
namespace {

using Shape = Series::Shape;

bool has_spread(const Series& series) {
  return !series.x.empty() && series.low.size() == series.x.size() &&
         series.high.size() == series.x.size();
}

bool in_background(const Series& series) {
  return series.style.faded || series.style.role == Style::Role::guide ||
         series.shape == Shape::bars || series.shape == Shape::cloud;
}

class SeriesPainter {
 public:
  SeriesPainter(QPainter& painter, const Panel& panel, const PlotArea& area, const Theme& theme,
                Medium medium)
      : painter_(painter),
        panel_(panel),
        area_(area),
        inside_(area.rect.adjusted(-0.01, -0.01, 0.01, 0.01)),
        theme_(theme),
        medium_(medium),
        pixel_(medium == Medium::screen ? 1 / painter.device()->devicePixelRatioF() : 0.25) {}

  void draw() {
    std::list<Series> banded;
    std::vector<std::reference_wrapper<const Series>> all;
    for (const Series& series : panel_.series) {
      auto calmer = with_swings_as_bands(series, area_, 2.5 * theme_.line_width);
      if (calmer) banded.push_back(std::move(*calmer));
      all.emplace_back(calmer ? banded.back() : series);
    }

    painter_.setRenderHint(QPainter::Antialiasing, medium_ != Medium::screen);
    for (const Series& series : all) {
      if (series.shape == Shape::line && has_spread(series)) draw_band(series);
    }
    painter_.setRenderHint(QPainter::Antialiasing);
    for (const Series& series : all) {
      if (in_background(series)) draw_one(series);
    }
    for (const Marker& marker : panel_.markers) draw_marker(marker);
    for (const Series& series : all) {
      if (!in_background(series)) draw_one(series);
    }
  }

 private:
  [[nodiscard]] double x_of(double x) const { return area_.x_of(drawn_value(panel_.x, x)); }
  [[nodiscard]] double y_of(double y) const { return area_.y_of(drawn_value(panel_.y, y)); }

  // A band or error bar that reaches zero goes on to the bottom of a logarithmic axis.
  [[nodiscard]] double foot_of(double y) const {
    return panel_.y.logarithmic && !panel_.y.floor && y <= 0 ? area_.y_of(0) : y_of(y);
  }

  [[nodiscard]] QPolygonF points_of(const Series& series) const {
    QPolygonF points(std::min(std::ssize(series.x), std::ssize(series.y)));
    for (std::size_t i = 0; QPointF& point : points) {
      point = {x_of(series.x[i]), y_of(series.y[i])};
      ++i;
    }
    return points;
  }

  [[nodiscard]] bool shows(QPointF point) const {
    return !std::isnan(point.x() + point.y()) && inside_.contains(point);
  }

  [[nodiscard]] bool over_dark_map() const {
    return panel_.map && panel_.map->palette != ColourMap::Palette::backdrop &&
           (theme_.is_dark || !is_pale(*panel_.map));
  }

  void draw_one(const Series& series) {
    const Look look = theme_.look(series.style);
    const QPolygonF points = points_of(series);
    switch (series.shape) {
      case Shape::line:
      case Shape::path:
        draw_line(series, points, look.pen);
        if (carries_symbols(series, theme_)) draw_sparse_symbols(points, look);
        break;
      case Shape::line_points:
        draw_line(series, points, look.pen);
        [[fallthrough]];
      case Shape::points:
      case Shape::open_points:
        draw_error_bars(series, look);
        for (const QPointF point : points) {
          if (!shows(point)) continue;
          if (series.handle && medium_ == Medium::screen) {
            draw_ring(point, look);
          } else {
            draw_symbol(painter_, point, look, theme_, series.shape == Shape::open_points);
          }
        }
        break;
      case Shape::cloud:
        draw_cloud(points, look);
        break;
      case Shape::bars:
        draw_bars(series, look);
        draw_error_bars(series, look);
        break;
    }
  }

  // Says that the point can be taken hold of.
  void draw_ring(QPointF point, const Look& look) {
    const double radius = 0.75 * theme_.font_size;
    painter_.setBrush(Qt::NoBrush);
    for (const QPen& pen : {QPen(theme_.paper, 3 * theme_.line_width),
                            QPen(look.pen.color(), 1.3 * theme_.line_width)}) {
      painter_.setPen(pen);
      painter_.drawEllipse(point, radius, radius);
    }
  }

  void draw_band(const Series& series) {
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(band_colour(theme_.look(series.style), theme_));
    QPolygonF upper;
    QPolygonF lower;
    const auto fill = [&] {
      QPolygonF outline = straightened(confined(upper, area_.rect), pixel_ / 4);
      const QPolygonF back = straightened(confined(lower, area_.rect), pixel_ / 4);
      std::copy(back.rbegin(), back.rend(), std::back_inserter(outline));
      if (outline.size() > 2) painter_.drawPolygon(outline);
      upper.clear();
      lower.clear();
    };
    for (std::size_t i = 0; i < series.x.size(); ++i) {
      const double x = x_of(series.x[i]);
      const double top = y_of(series.high[i]);
      const double bottom = foot_of(series.low[i]);
      if (std::isnan(x + top + bottom)) {
        if (!upper.isEmpty()) fill();
      } else if (!upper.isEmpty() &&
                 std::floor(x / pixel_) == std::floor(upper.last().x() / pixel_)) {
        upper.last().setY(std::min(upper.last().y(), top));
        lower.last().setY(std::max(lower.last().y(), bottom));
      } else {
        upper.append({x, top});
        lower.append({x, bottom});
      }
    }
    fill();
  }

  void draw_line(const Series& series, const QPolygonF& points, const QPen& pen) {
    std::vector<QPolygonF> pieces = clipped(points, inside_);
    double length = 0;
    qsizetype corners = 0;
    for (QPolygonF& piece : pieces) {
      if (series.shape == Shape::line) piece = thinned(piece, pixel_);
      piece = straightened(piece, pixel_ / 5);
      corners += piece.size();
      for (qsizetype i = 1; i < piece.size(); ++i) {
        length += (piece[i] - piece[i - 1]).manhattanLength();
      }
    }
    const double girth = area_.rect.width() + area_.rect.height();
    const bool busy = (corners > 30 && length > 4 * girth) ||
                      (medium_ == Medium::screen && corners > 120 && length > 1.2 * girth);
    const bool outlined = over_dark_map() && series.style.role != Style::Role::guide;
    for (const QPolygonF& piece : pieces) {
      if (piece.size() == 1) {
        painter_.setPen(QPen(pen.color(), 2 * pen.widthF(), Qt::SolidLine, Qt::RoundCap));
        painter_.drawPoint(piece.first());
      } else if (busy) {
        stroke_busy(piece, pen);
      } else {
        stroke(piece, pen, outlined);
      }
    }
  }

  // Over a colour map, only an outline keeps every colour of line visible.
  void stroke(const QPolygonF& line, const QPen& pen, bool outlined) {
    if (outlined) {
      QColor outline = theme_.paper;
      outline.setAlphaF(0.9F * pen.color().alphaF());
      painter_.setPen(QPen(outline, pen.widthF() + 2, Qt::SolidLine, Qt::FlatCap, Qt::RoundJoin));
      painter_.drawPolyline(line);
    }
    painter_.setPen(pen);
    painter_.drawPolyline(line);
  }

  // Thin and solid: dashes would turn to speckle, and a thick pen to a blot.
  void stroke_busy(const QPolygonF& line, const QPen& pen) {
    const double width = 0.6 * pen.widthF();
    if (medium_ == Medium::screen) {
      // Hairlines side by side are a hundred times faster than one wider pen.
      painter_.setPen(QPen(pen.color(), 0));
      painter_.drawPolyline(line);
      for (int pass = 1; pass < std::min(qRound(width / pixel_), 3); ++pass) {
        painter_.drawPolyline(
            line.translated(pass == 1 ? pixel_ : 0, pixel_ * (pass == 1 ? 0.7 : -0.7)));
      }
      return;
    }
    // The rasterizer's time grows with the square of a path's length, so it gets short ones.
    painter_.setPen(QPen(pen.color(), width, Qt::SolidLine, Qt::FlatCap, Qt::BevelJoin));
    const qsizetype stretch = medium_ == Medium::image ? 8 : line.size();
    for (qsizetype first = 0; first + 1 < line.size(); first += stretch) {
      painter_.drawPolyline(&line[first],
                            static_cast<int>(std::min(stretch + 1, line.size() - first)));
    }
  }

  // Each symbol starts at its own offset, so that those of coinciding curves do not hide each
  // other.
  void draw_sparse_symbols(const QPolygonF& points, const Look& look) {
    const double spacing = 4.0 * theme_.font_size;
    double next = area_.rect.left() + spacing * (0.2 + 0.3 * static_cast<int>(look.symbol));
    for (const QPointF point : points) {
      if (!shows(point) || point.x() < next) continue;
      draw_symbol(painter_, point, look, theme_, true);
      next += spacing * (1 + std::floor((point.x() - next) / spacing));
    }
  }

  void draw_error_bars(const Series& series, const Look& look) {
    if (!has_spread(series)) return;
    painter_.setPen(QPen(look.pen.color(), 0.6 * theme_.line_width, Qt::SolidLine, Qt::FlatCap));
    const QPointF cap(1.4 * theme_.line_width, 0);
    for (std::size_t i = 0; i < series.x.size(); ++i) {
      const double x = x_of(series.x[i]);
      const QPolygonF bar{{x, foot_of(series.low[i])}, {x, y_of(series.high[i])}};
      for (const QPolygonF& piece : clipped(bar, inside_)) painter_.drawPolyline(piece);
      for (const QPointF end : bar) {
        if (shows(end)) painter_.drawLine(end - cap, end + cap);
      }
    }
  }

  void draw_cloud(const QPolygonF& points, const Look& look) {
    painter_.setRenderHint(QPainter::Antialiasing, medium_ != Medium::screen);
    for (const QPointF point : points) {
      if (shows(point)) draw_speck(painter_, point, look, theme_);
    }
    painter_.setRenderHint(QPainter::Antialiasing);
  }

  void draw_bars(const Series& series, const Look& look) {
    const double half = bar_width(series) / 2;
    for (std::size_t i = 0; i < std::min(series.x.size(), series.y.size()); ++i) {
      const QPointF corner(area_.x_of(series.x[i] - half), y_of(series.y[i]));
      const QPointF opposite(area_.x_of(series.x[i] + half), area_.y_of(0));
      if (std::isnan(corner.x() + corner.y())) continue;
      const QRectF bar = QRectF(corner, opposite).normalized() & area_.rect;
      if (!bar.isEmpty()) draw_bar(painter_, bar, look);
    }
  }

  void draw_marker(const Marker& marker) {
    const QRectF& rect = area_.rect;
    const double x = x_of(marker.position);
    const double y = y_of(marker.position);
    const QPolygonF line = marker.direction == Marker::Direction::vertical
                               ? QPolygonF{{x, rect.top()}, {x, rect.bottom()}}
                               : QPolygonF{{rect.left(), y}, {rect.right(), y}};
    if (shows(line.first())) stroke(line, marker_pen(marker.style, theme_), over_dark_map());
  }

  QPainter& painter_;
  const Panel& panel_;
  const PlotArea& area_;
  QRectF inside_;  // with room for rounding, for points on the frame
  const Theme& theme_;
  Medium medium_;
  double pixel_;  // the smallest detail worth drawing
};

}  // namespace

void draw_series(QPainter& painter, const Panel& panel, const PlotArea& area, const Theme& theme,
                 Medium medium) {
  SeriesPainter(painter, panel, area, theme, medium).draw();
}

bool is_pale(const ColourMap& map) {
  return map.palette == ColourMap::Palette::sequential && !map.smooth;
}

bool carries_symbols(const Series& series, const Theme& theme) {
  if (!theme.for_print || series.shape != Shape::line || in_background(series) ||
      series.style.role == Style::Role::reference) {
    return false;
  }
  int turns = 0;
  for (std::size_t i = 2; i < series.y.size(); ++i) {
    const double before = series.y[i - 1] - series.y[i - 2];
    const double after = series.y[i] - series.y[i - 1];
    if ((before > 0 && after < 0) || (before < 0 && after > 0)) ++turns;
  }
  return turns > 24;
}

void draw_symbol(QPainter& painter, QPointF centre, const Look& look, const Theme& theme,
                 bool hollow) {
  struct Outline {
    int corners;
    double first_corner;  // in turns, clockwise from the top
    double radius;        // for about equal areas
  };
  constexpr Outline outlines[] = {{0, 0, 1},      {4, 0.125, 1.25}, {3, 0, 1.4},
                                  {4, 0, 1.25},   {3, 0.5, 1.4},    {5, 0, 1.15},
                                  {3, 0.75, 1.4}, {3, 0.25, 1.4},   {6, 0, 1.1},
                                  {5, 0.5, 1.15}, {6, 0.25, 1.1},   {4, 0.0625, 1.25}};
  const Outline& outline = outlines[static_cast<std::size_t>(look.symbol)];
  const double radius = 0.21 * theme.font_size * outline.radius;
  painter.setPen(QPen(look.pen.color(), 0.6 * theme.line_width));
  painter.setBrush(hollow ? theme.paper : look.pen.color());
  if (outline.corners == 0) {
    painter.drawEllipse(centre, radius, radius);
    return;
  }
  QPolygonF corners;
  for (int i = 0; i < outline.corners; ++i) {
    const double angle = 2 * std::numbers::pi * (outline.first_corner + 1.0 * i / outline.corners);
    corners.append(centre + radius * QPointF(std::sin(angle), -std::cos(angle)));
  }
  painter.drawPolygon(corners);
}

void draw_speck(QPainter& painter, QPointF centre, const Look& look, const Theme& theme) {
  QColor colour = look.pen.color();
  colour.setAlphaF((theme.for_print ? 0.75F : 0.55F) * colour.alphaF());
  const double radius = 0.7 * theme.line_width;
  if (!theme.for_print) {
    painter.fillRect(QRectF(centre - QPointF(radius, radius), QSizeF(2 * radius, 2 * radius)),
                     colour);
  } else if (static_cast<int>(look.symbol) % 2 == 0) {
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour);
    painter.drawEllipse(centre, radius, radius);
  } else {
    const double reach = 1.6 * radius;
    const bool upright = static_cast<int>(look.symbol) % 4 == 1;
    const QPointF arm = upright ? QPointF(reach, 0) : QPointF(reach, reach) / std::numbers::sqrt2;
    const QPointF other(-arm.y(), arm.x());
    const QLineF cross[] = {{centre - arm, centre + arm}, {centre - other, centre + other}};
    painter.setPen(QPen(colour, 0.4 * theme.line_width));
    painter.drawLines(cross, 2);
  }
}

void draw_bar(QPainter& painter, const QRectF& bar, const Look& look) {
  // Neighbouring looks get unlike depths of fill, which tells them apart in greyscale.
  constexpr float depths[] = {0.6F, 0.22F, 0.4F};
  QColor fill = look.pen.color();
  fill.setAlphaF(depths[static_cast<std::size_t>(look.symbol) % 3] * fill.alphaF());
  painter.setPen(QPen(look.pen.color(), 0.55 * look.pen.widthF()));
  painter.setBrush(fill);
  painter.drawRect(bar);
}

QColor band_colour(const Look& look, const Theme& theme) {
  QColor colour = look.pen.color();
  colour.setAlphaF((theme.is_dark ? 0.25F : 0.2F) * colour.alphaF());
  return colour;
}

QPen marker_pen(const Style& style, const Theme& theme) {
  QPen pen = theme.look(style).pen;
  pen.setWidthF(std::min(pen.widthF(), 0.75 * theme.line_width));
  return pen;
}

}  // namespace pinnscope
