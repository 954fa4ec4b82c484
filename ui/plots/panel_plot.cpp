// QCustomPlot draws the axes, grid and tick labels; the rest is drawn between
// its layers.
#include "ui/plots/panel_plot.h"

#include <qcustomplot.h>
#include "core/lab/drawing/diagram.h"

namespace pinnscope {
namespace {

class GivenTicks : public QCPAxisTicker {
 public:
  explicit GivenTicks(Ticks ticks) : ticks_(std::move(ticks)) {}

  void generate(const QCPRange& /*range*/, const QLocale& /*locale*/, QChar /*format*/,
                int /*precision*/, QVector<double>& major, QVector<double>* minor,
                QVector<QString>* labels) override {
    major = {ticks_.major.begin(), ticks_.major.end()};
    if (minor != nullptr) *minor = {ticks_.minor.begin(), ticks_.minor.end()};
    if (labels != nullptr) *labels = labels_of(ticks_);
  }

 private:
  Ticks ticks_;
};

class Drawing : public QCPLayerable {
 public:
  Drawing(QCustomPlot* plot, const QString& layer, std::function<void(QPainter&)> draw)
      : QCPLayerable(plot, layer), draw_(std::move(draw)) {}

 protected:
  void applyDefaultAntialiasingHint(QCPPainter* painter) const override {
    painter->setAntialiasing(true);
  }
  void draw(QCPPainter* painter) override { draw_(*painter); }

 private:
  std::function<void(QPainter&)> draw_;
};

QImage coloured(const ColourMap& map, const Range& range, const Theme& theme) {
  return image_of(drawing::cell_colours(map, range, theme.is_dark), map.columns);
}

// Draws the part `visible` of an image that covers `whole`.
void draw_cells(QPainter& painter, const QImage& cells, const QRectF& whole, const QRectF& visible,
                bool smooth, Medium medium) {
  if (visible.isEmpty()) return;
  const QSizeF cell(whole.width() / cells.width(), whole.height() / cells.height());
  const QRectF source((visible.left() - whole.left()) / cell.width(),
                      (visible.top() - whole.top()) / cell.height(), visible.width() / cell.width(),
                      visible.height() / cell.height());
  const auto stretch = [&](QPainter& onto, const QRectF& target) {
    onto.setRenderHint(QPainter::Antialiasing, false);
    onto.setRenderHint(QPainter::SmoothPixmapTransform, smooth);
    onto.drawImage(target, cells, source);
  };
  if (medium != Medium::vectors) {
    stretch(painter, visible);
  } else if (smooth || cells.width() * cells.height() > 10'000) {
    // Viewers differ in how they enlarge an image, so it goes into the file already enlarged.
    QImage field((2 * visible.size()).toSize().expandedTo({1, 1}), cells.format());
    field.fill(Qt::transparent);
    QPainter field_painter(&field);
    stretch(field_painter, field.rect());
    field_painter.end();
    painter.drawImage(visible, field);
  } else {
    for (int row = 0; row < cells.height(); ++row) {
      for (int column = 0; column < cells.width(); ++column) {
        // Each cell reaches under the next, or viewers would show seams between them.
        const QPointF corner(column * cell.width(), row * cell.height());
        const QRectF rect = QRectF(whole.topLeft() + corner, cell + QSizeF(0.6, 0.6)) & visible;
        const QColor colour = cells.pixelColor(column, row);
        if (!rect.isEmpty() && colour.alpha() > 0) painter.fillRect(rect, colour);
      }
    }
  }
}

void draw_contents(QPainter& painter, const Panel& panel, const PlotArea& area, const Typeset& type,
                   Medium medium) {
  if (has_map(panel)) {
    const Ranges edges = map_edges(panel);
    const QRectF whole(QPointF(area.x_of(edges.x.low), area.y_of(edges.y.high)),
                       QPointF(area.x_of(edges.x.high), area.y_of(edges.y.low)));
    const QImage cells = coloured(*panel.map, area.ranges.colour, type.theme)
                             .mirrored(whole.width() < 0, whole.height() < 0);
    draw_cells(painter, cells, whole.normalized(), whole.normalized() & area.rect,
               panel.map->smooth, medium);
  }
  paint_sheet(painter, type.theme, medium, [&](drawing::Sheet& sheet) {
    panel.diagram ? draw_diagram(sheet, *panel.diagram, box_of(area.rect))
                  : draw_series(sheet, panel, {box_of(area.rect), area.ranges});
  });
}

void draw_colour_bar(QPainter& painter, const ColourMap& map, const PanelLayout& layout,
                     const Typeset& type, Medium medium) {
  const QRectF bar = layout.colour_bar(type);
  draw_cells(painter, coloured(drawing::ramp_of(map), {}, type.theme), bar, bar, false, medium);
}

}  // namespace

QImage thumbnail(const Panel& panel, QSize size, const Theme& theme) {
  constexpr int sharpness = 2;
  QImage image(sharpness * size, QImage::Format_ARGB32_Premultiplied);
  image.fill(Qt::transparent);
  image.setDevicePixelRatio(sharpness);
  const double margin = has_map(panel) ? 0 : 8;
  const QRectF area = QRectF(QPointF(), size).adjusted(margin, margin, -margin, -margin);
  QPainter painter(&image);
  draw_contents(painter, panel, {area, fit_ranges({&panel, 1}).front()}, Typeset(theme),
                Medium::image);
  return image;
}

class PanelPlot::Plot : public QCustomPlot {
 public:
  explicit Plot(QWidget* parent) : QCustomPlot(parent) {
    axisRect()->setAutoMargins(QCP::msNone);
    axisRect()->setMinimumSize(1, 1);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setBackground(QBrush(Qt::NoBrush));
    new Drawing(this, "main", [this](QPainter& painter) { draw_data(painter); });
    new Drawing(this, "legend",
                [this](QPainter& painter) { draw_panel_text(painter, panel, arrangement, *type); });
    // The constructor has queued a replot into buffers, which paintEvent does not use.
    for (int i = 0; i < layerCount(); ++i) layer(i)->setMode(QCPLayer::lmLogical);
    setViewport(QRect(0, 0, 1, 1));
    mReplotting = true;
  }

  void paint(QCPPainter& painter, Medium onto) {
    medium_ = onto;
    setAntialiasedElements(onto == Medium::screen ? QCP::aeNone : QCP::aeAll);
    setViewport(QRect(QPoint(), arrangement.cell.size()));
    axisRect()->setMargins(arrangement.margins);
    set_up(*xAxis, arrangement.ranges.x, arrangement.x.ticks);
    set_up(*yAxis, arrangement.ranges.y, arrangement.y.ticks);
    for (QCPAxis* axis : {xAxis, yAxis}) axis->setVisible(!panel.diagram);
    yAxis2->setVisible(has_map(panel));
    if (has_map(panel)) {
      set_up(*yAxis2, arrangement.ranges.colour, arrangement.colour.ticks);
      yAxis2->setOffset(
          qRound(arrangement.colour_bar(*type).right() - arrangement.area().rect.right()));
    }
    draw(&painter);
  }

  Panel panel;
  PanelLayout arrangement;
  std::shared_ptr<const Typeset> type;

 protected:
  // Straight onto the window, which saves clearing and blending QCustomPlot's buffers, and is sharp
  // at any scaling. Qt keeps the pixels of panels that did not change.
  void paintEvent(QPaintEvent* /*event*/) override {
    setBufferDevicePixelRatio(devicePixelRatioF());
    QCPPainter painter(this);
    painter.fillRect(rect(), type->theme.paper);
    paint(painter, Medium::screen);
    if (hasFocus() && window()->testAttribute(Qt::WA_KeyboardFocusChange)) {
      painter.setPen(QPen(type->theme.faint_ink, 1, Qt::DotLine));
      painter.drawRect(rect().adjusted(1, 1, -2, -2));
    }
  }
  void resizeEvent(QResizeEvent* /*event*/) override {}

 private:
  void set_up(QCPAxis& axis, const Range& range, const Ticks& ticks) const {
    const Theme& theme = type->theme;
    // A logarithmic axis refuses a range that a linear one had, and the other way round.
    axis.setScaleType(QCPAxis::stLinear);
    axis.setRange(range.low, range.high);
    if (range.logarithmic) axis.setScaleType(QCPAxis::stLogarithmic);
    axis.setTicker(QSharedPointer<GivenTicks>::create(ticks));
    axis.setNumberFormat("g");

    const QPen line(theme.faint_ink, theme.for_print ? 0.8 : 1);
    axis.setBasePen(line);
    axis.setTickPen(line);
    axis.setSubTickPen(line);
    axis.setTickLength(0, type->em(0.3));
    axis.setSubTickLength(0, type->em(0.15));
    axis.setTickLabelPadding(type->em(0.25));
    axis.setTickLabelFont(theme.font());
    axis.setTickLabelColor(theme.for_print ? theme.ink : theme.faint_ink);
    axis.grid()->setVisible(!has_map(panel));
    axis.grid()->setPen(QPen(theme.grid, line.widthF()));
    axis.grid()->setZeroLinePen(Qt::NoPen);
  }

  void draw_data(QPainter& painter) const {
    if (arrangement.empty) return;
    draw_contents(painter, panel, arrangement.area(), *type, medium_);
    if (has_map(panel)) draw_colour_bar(painter, *panel.map, arrangement, *type, medium_);
  }

  Medium medium_ = Medium::screen;
};

PanelPlot::PanelPlot(QWidget* parent) : plot_(std::make_unique<Plot>(parent)) {}
PanelPlot::~PanelPlot() = default;

void PanelPlot::set(const Panel& panel, const PanelLayout& layout,
                    std::shared_ptr<const Typeset> type) {
  if (type == plot_->type && layout == plot_->arrangement && panel == plot_->panel) return;
  plot_->panel = panel;
  plot_->arrangement = layout;
  plot_->type = std::move(type);
  plot_->setGeometry(layout.cell);
  plot_->update();
}

QWidget* PanelPlot::widget() const { return plot_.get(); }
const Panel& PanelPlot::panel() const { return plot_->panel; }
const PanelLayout& PanelPlot::layout() const { return plot_->arrangement; }

struct FigurePainter::Parts {
  Parts(QPaintDevice* device, Medium medium) : painter(device), medium(medium) {}
  QCPPainter painter;
  Medium medium;
};

FigurePainter::FigurePainter(QPaintDevice* device, Medium medium)
    : parts_(std::make_unique<Parts>(device, medium)) {
  parts_->painter.setModes(QCPPainter::pmVectorized | QCPPainter::pmNoCaching |
                           QCPPainter::pmNonCosmetic);
}

FigurePainter::~FigurePainter() = default;

QPainter& FigurePainter::painter() const { return parts_->painter; }

void FigurePainter::draw(const Figure& figure, const FigureLayout& layout,
                         const std::shared_ptr<const Typeset>& type) {
  QCPPainter& painter = parts_->painter;
  draw_surround(painter, layout, *type);
  PanelPlot::Plot plot(nullptr);
  plot.type = type;
  for (std::size_t i = 0; i < figure.panels.size(); ++i) {
    plot.panel = figure.panels[i];
    plot.arrangement = layout.panels[i];
    painter.save();
    painter.translate(plot.arrangement.cell.topLeft());
    plot.paint(painter, parts_->medium);
    painter.restore();
  }
}

}  // namespace pinnscope
