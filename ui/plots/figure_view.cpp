// Each panel is a child widget, whose events are handled here, where the zoom of all is kept.
#include "ui/plots/figure_view.h"

#include <QApplication>
#include <QContextMenuEvent>
#include <QLabel>
#include <QPainter>
#include <QTimer>
#include <algorithm>
#include <cmath>
#include <map>

#include "ui/plots/panel_plot.h"
#include "ui/plots/readout.h"

namespace pinnscope {
namespace {

// Linked axes have one key. An axis that changes its meaning gets a new one, and so loses its zoom.
std::string key_of(const Panel& panel, const Axis& axis) {
  const char* side = &axis == &panel.x ? "x" : &axis == &panel.y ? "y" : "colour";
  return (axis.link.empty() ? panel.id + '\n' + side + '\n' + axis.label : axis.link) +
         (axis.logarithmic ? "\nlog" : "");
}

// An axis that followed its data exactly would tremble, so it stays while they fill most of it.
Range steadied(const Axis& axis, const Range& wanted, const Range& before) {
  const double from = before.share(wanted.low);
  const double to = before.share(wanted.high);
  const bool free =
      (!axis.least || wanted.low == before.low) && (!axis.greatest || wanted.high == before.high);
  return free && from >= 0 && to <= 1 && to - from > 0.8 ? before : wanted;
}

}  // namespace

struct FigureView::Parts {
  explicit Parts(FigureView* view) : view(view), readout_label(new QLabel(view)) {}

  [[nodiscard]] const Figure& visible() const {
    return filled ? *filled : fitted ? *fitted : figure;
  }

  [[nodiscard]] PanelPlot* plot_where(auto matches) const {
    const auto found =
        std::ranges::find_if(plots, [&](const auto& plot) { return matches(*plot); });
    return found == plots.end() ? nullptr : found->get();
  }
  [[nodiscard]] PanelPlot* plot_named(const QString& id) const {
    return plot_where([&](const PanelPlot& plot) { return plot.widget()->objectName() == id; });
  }

  void choose_panels() {
    const auto panel = std::ranges::find(figure.panels, filling.toStdString(), &Panel::id);
    filled.reset();
    if (!filling.isEmpty() && panel != figure.panels.end()) {
      filled = Figure{.title = figure.title, .columns = 1, .panels = {*panel}};
    }
  }

  std::vector<Ranges> shown_ranges() {
    const std::vector<Panel>& panels = visible().panels;
    std::vector<Ranges> ranges = fit_ranges(panels);
    const auto before = std::exchange(steady, {});
    for (std::size_t i = 0; i < panels.size(); ++i) {
      const auto adjust = [&](const Axis& axis, Range& range) {
        const std::string key = key_of(panels[i], axis);
        if (const auto held = before.find(key); held != before.end() && &axis != &panels[i].x) {
          range = steadied(axis, range, held->second);
        }
        steady[key] = range;
        if (const auto zoom = zooms.find(key); zoom != zooms.end()) range = zoom->second;
      };
      adjust(panels[i].x, ranges[i].x);
      adjust(panels[i].y, ranges[i].y);
    }
    return ranges;
  }

  // A panel keeps its widget, and with it the focus, when others come and go.
  void match_plots() {
    auto spare = std::exchange(plots, {});
    for (const Panel& panel : visible().panels) {
      const auto found = std::ranges::find_if(
          spare, [&](const auto& plot) { return plot && plot->panel().id == panel.id; });
      if (found != spare.end()) {
        plots.push_back(std::move(*found));
        continue;
      }
      QWidget* widget = plots.emplace_back(std::make_unique<PanelPlot>(view))->widget();
      widget->setObjectName(QString::fromStdString(panel.id));
      widget->setFocusPolicy(Qt::StrongFocus);
      widget->setCursor(Qt::CrossCursor);
      widget->setAccessibleDescription(
          tr("Plus and minus zoom, Control with an arrow pans, 0 resets, and Enter enlarges."));
      widget->installEventFilter(view);
    }
    // One of these may be handling the very event that led here.
    for (auto& plot : spare) {
      if (!plot) continue;
      plot->widget()->hide();
      plot->widget()->setObjectName({});
      if (retired.empty()) QTimer::singleShot(0, view, [this] { retired.clear(); });
      retired.push_back(std::move(plot));
    }
  }

  [[nodiscard]] bool cramped(const FigureLayout& tried) const {
    return std::ranges::any_of(tried.panels, [this](const PanelLayout& panel) {
      const QRectF axes = panel.area().rect;
      return axes.height() < least_height || axes.width() < least_height + type->em(2);
    });
  }

  // The same panels in fewer rows, then with fewer words, and then one panel fewer.
  bool make_room() {
    Fit next = fit.value_or(Fit{static_cast<int>(figure.panels.size()), figure.columns});
    if (filled || (next.bare && next.count <= 1)) return false;
    if (next.columns < next.count) {
      ++next.columns;
    } else {
      if (next.bare) --next.count;
      next = {next.count, std::min(figure.columns, next.count), !next.bare};
    }
    fit = next;
    apply_fit();
    return true;
  }

  void apply_fit() {
    fitted.reset();
    if (!fit) return;
    fitted = figure;
    fitted->columns = fit->columns;
    std::vector<Panel>& panels = fitted->panels;
    while (std::ssize(panels) > fit->count)
      panels.erase(panels.end() - (panels.back().large ? 2 : 1));
    if (!fit->bare) return;
    fitted->title = fitted->caption = "";
    if (panels.size() != 1) return;
    // The window names the methods elsewhere too.
    for (Series& series : panels.front().series) {
      if (!series.handle && series.shape != Series::Shape::open_points &&
          series.style == Style::of(series.style.method))
        series.label.clear();
    }
  }

  // What has once been left out stays out until the room or the choice changes, so nothing
  // flickers.
  FigureLayout fitting_layout() {
    const QSize size = view->size().expandedTo({1, 1});
    const int before = left_out;
    apply_fit();
    FigureLayout next = lay_out(visible(), shown_ranges(), size, *type, &layout);
    while (least_height > 0 && cramped(next) && make_room())
      next = lay_out(visible(), shown_ranges(), size, *type);
    left_out =
        fitted && !filled ? static_cast<int>(figure.panels.size() - fitted->panels.size()) : 0;
    if (left_out != before) emit view->left_out_changed();
    return next;
  }

  void refresh() {
    FigureLayout next = fitting_layout();
    const std::vector<Panel>& panels = visible().panels;
    const bool rearranged =
        !std::ranges::equal(next.panels, layout.panels, {}, &PanelLayout::cell, &PanelLayout::cell);
    if (rearranged || next.title != layout.title || next.caption != layout.caption ||
        next.legend != layout.legend) {
      view->update();
    }
    layout = std::move(next);
    match_plots();
    for (std::size_t i = 0; i < panels.size(); ++i) {
      plots[i]->set(panels[i], layout.panels[i], type);
      QWidget* widget = plots[i]->widget();
      const QString name = tr("Plot: %1")
                               .arg(QString::fromStdString(
                                   panels[i].title.empty() ? panels[i].y.label : panels[i].title));
      if (widget->accessibleName() != name) widget->setAccessibleName(name);
      widget->show();
    }
    show_readout();
  }

  void show_readout() {
    const PanelPlot* plot = !cursor || drag ? nullptr : plot_where([&](const PanelPlot& candidate) {
      return candidate.layout().cell.contains(*cursor);
    });
    const QString text = plot == nullptr
                             ? QString()
                             : readout(plot->panel(), plot->layout().area(),
                                       *cursor - plot->layout().cell.topLeft(), type->em(1));
    readout_label->setVisible(!text.isEmpty());
    if (text.isEmpty()) return;
    readout_label->setText(text);
    readout_label->adjustSize();
    const auto beside = [gap = type->em(1.2)](int at, int size, int room) {
      return at + gap + size <= room ? at + gap : std::max(0, at - gap - size);
    };
    readout_label->move(beside(cursor->x(), readout_label->width(), view->width()),
                        beside(cursor->y(), readout_label->height(), view->height()));
    readout_label->raise();
  }

  // Shows this part of `ranges`, given in shares of the axes with y upwards.
  void show_part(const PanelPlot& plot, const Ranges& ranges, const QRectF& part) {
    if (plot.layout().empty) return;
    const Panel& panel = plot.panel();
    const auto show = [&](const Axis& axis, const Range& range, double from, double to) {
      const std::string key = key_of(panel, axis);
      if (from != 0 || to != 1 || zooms.contains(key)) zooms[key] = range.part(from, to);
    };
    show(panel.x, ranges.x, part.left(), part.right());
    show(panel.y, ranges.y, part.top(), part.bottom());
    refresh();
  }

  // About a point in shares. Beside one axis, only that one is scaled.
  void zoom(const PanelPlot& plot, QPointF about, double factor) {
    const QSizeF size(about.x() < 0 ? 1 : factor, about.y() < 0 ? 1 : factor);
    const QPointF corner(about.x() * (1 - size.width()), about.y() * (1 - size.height()));
    show_part(plot, plot.layout().ranges, QRectF(corner, size));
  }

  void reset(const PanelPlot& plot) {
    zooms.erase(key_of(plot.panel(), plot.panel().x));
    zooms.erase(key_of(plot.panel(), plot.panel().y));
    refresh();
  }

  static std::optional<QPointF> handle_of(const PanelPlot& plot) {
    const PlotArea area = plot.layout().area();
    for (const Series& series : plot.panel().series) {
      if (!series.handle || series.x.empty() || series.y.empty() ||
          std::isnan(series.x[0] + series.y[0]))
        continue;
      return QPointF(area.x_of(series.x[0]), area.y_of(series.y[0]));
    }
    return {};
  }

  void move_handle(const PanelPlot& plot, QPointF to,
                   void (FigureView::*signal)(const QString&, double, double)) const {
    const PlotArea area = plot.layout().area();
    const QPointF values =
        area.values_at({std::clamp(to.x(), area.rect.left(), area.rect.right()),
                        std::clamp(to.y(), area.rect.top(), area.rect.bottom())});
    emit(view->*signal)(plot.widget()->objectName(), values.x(), values.y());
  }

  // Returns whether the event was about the handle or the title.
  bool on_grip(const PanelPlot& plot, const QMouseEvent& event) {
    const QPointF at = event.position();
    const auto handle = handle_of(plot);
    const bool near = handle && QLineF(*handle, at).length() < type->em(1.2);
    const bool on_title = least_height > 0 && at.y() < type->em(1.8);
    const bool pressed =
        event.type() == QEvent::MouseButtonPress && event.button() == Qt::LeftButton;
    if (pressed && near) holding = true;
    plot.widget()->setCursor(holding    ? Qt::ClosedHandCursor
                             : near     ? Qt::OpenHandCursor
                             : on_title ? Qt::PointingHandCursor
                                        : Qt::CrossCursor);
    if (!holding) {
      if (pressed && on_title) emit view->title_clicked(plot.widget()->objectName());
      return pressed && on_title;
    }
    cursor.reset();
    show_readout();
    holding = event.buttons().testFlag(Qt::LeftButton);
    if (!pressed && (moved_handle || holding))
      move_handle(plot, at, holding ? &FigureView::handle_dragged : &FigureView::handle_dropped);
    moved_handle = holding && !pressed;
    return true;
  }

  bool on_key(const PanelPlot& plot, const QKeyEvent& event) {
    const auto modifiers = event.modifiers() & ~(Qt::KeypadModifier | Qt::ShiftModifier);
    const int key = event.key();
    if (modifiers == Qt::ControlModifier && key >= Qt::Key_Left && key <= Qt::Key_Down) {
      constexpr QPointF steps[] = {{-0.1, 0}, {0, 0.1}, {0.1, 0}, {0, -0.1}};
      show_part(plot, plot.layout().ranges, QRectF(steps[key - Qt::Key_Left], QSizeF(1, 1)));
      return true;
    }
    if (modifiers != Qt::NoModifier) return false;
    if (const auto at = handle_of(plot); at && key >= Qt::Key_Left && key <= Qt::Key_Down) {
      const QPointF step =
          type->em(1) * std::array<QPointF, 4>{{{-1, 0}, {0, -1}, {1, 0}, {0, 1}}}.at(
                            static_cast<std::size_t>(key - Qt::Key_Left));
      move_handle(plot, *at + step, &FigureView::handle_dropped);
      return true;
    }
    if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus) {
      zoom(plot, {0.5, 0.5}, key == Qt::Key_Minus ? 1.25 : 0.8);
    } else if (key == Qt::Key_0) {
      reset(plot);
    } else if (key == Qt::Key_Return || key == Qt::Key_Enter) {
      view->fill_with(filled ? QString() : plot.widget()->objectName());
    } else if (key == Qt::Key_Escape && filled) {
      view->fill_with({});
    } else {
      return false;
    }
    return true;
  }

  void on_mouse(const PanelPlot& plot, const QMouseEvent& event) {
    if (!drag && on_grip(plot, event)) return;
    const PlotArea area = plot.layout().area();
    const QPointF at = event.position();
    cursor = at.toPoint() + plot.layout().cell.topLeft();
    if (event.type() == QEvent::MouseMove) {
      if (!event.buttons().testFlag(Qt::LeftButton)) drag.reset();
      if (drag && (at - drag->start).manhattanLength() >= QApplication::startDragDistance()) {
        drag->moved = true;
      }
      if (drag && drag->moved) {
        show_part(plot, drag->ranges,
                  QRectF(area.shares_at(drag->start) - area.shares_at(at), QSizeF(1, 1)));
      }
    } else if (event.button() != Qt::LeftButton) {
      return;
    } else if (event.type() == QEvent::MouseButtonPress) {
      drag = Drag{at, area.ranges};
    } else if (event.type() == QEvent::MouseButtonDblClick) {
      reset(plot);
    } else if (const auto ended = std::exchange(drag, {});
               ended && !ended->moved && !plot.layout().empty && area.rect.contains(at)) {
      const QPointF values = area.values_at(at);
      emit view->panel_clicked(plot.widget()->objectName(), values.x(), values.y());
    }
    show_readout();
  }

  struct Drag {
    QPointF start;
    Ranges ranges;
    bool moved = false;
  };

  struct Fit {
    int count, columns;
    bool bare = false;
  };

  FigureView* view;
  QLabel* readout_label;
  Figure figure;
  QString filling, current;
  std::optional<Figure> filled;  // with only the panel that fills the view
  std::optional<Figure> fitted;  // with only those that there is room for
  std::optional<Fit> fit;
  int least_height = 0, left_out = 0;
  bool holding = false, moved_handle = false;
  std::shared_ptr<const Typeset> type;
  FigureLayout layout;
  std::vector<std::unique_ptr<PanelPlot>> plots, retired;
  std::map<std::string, Range> zooms, steady;
  std::optional<QPoint> cursor;
  std::optional<Drag> drag;
};

FigureView::FigureView(QWidget* parent) : QWidget(parent), parts_(std::make_unique<Parts>(this)) {
  setAccessibleName(tr("Figure"));
  setAttribute(Qt::WA_OpaquePaintEvent);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  QLabel* label = parts_->readout_label;
  label->setObjectName("readout");
  label->setTextFormat(Qt::PlainText);
  label->setAttribute(Qt::WA_TransparentForMouseEvents);
  label->setAutoFillBackground(true);
  label->setFrameShape(QFrame::StyledPanel);
  label->setMargin(4);
  set_theme(Theme::light());
}

FigureView::~FigureView() {
  for (QObject* child : children()) child->removeEventFilter(this);
}

void FigureView::set_figure(Figure figure) {
  const auto role = [](const Panel& panel) { return std::pair(panel.id, panel.large); };
  if (!std::ranges::equal(figure.panels, parts_->figure.panels, {}, role, role))
    parts_->fit.reset();
  parts_->figure = std::move(figure);
  parts_->choose_panels();
  parts_->refresh();
}

const Figure& FigureView::figure() const { return parts_->figure; }

Figure FigureView::shown_figure() const {
  Figure figure = parts_->filled.value_or(parts_->figure);
  for (Panel& panel : figure.panels) {
    for (Axis* axis : {&panel.x, &panel.y}) {
      const auto zoom = parts_->zooms.find(key_of(panel, *axis));
      if (zoom == parts_->zooms.end()) continue;
      axis->least = zoom->second.low;
      axis->greatest = zoom->second.high;
    }
  }
  return figure;
}

void FigureView::set_theme(const Theme& theme) {
  if (parts_->type && theme == parts_->type->theme) return;
  parts_->type = std::make_shared<Typeset>(theme);
  parts_->readout_label->setPalette(theme.palette());
  parts_->readout_label->setFont(theme.font());
  parts_->layout = {};
  parts_->fit.reset();
  parts_->refresh();
  update();
}

const Theme& FigureView::theme() const { return parts_->type->theme; }

void FigureView::set_least_plot_height(int pixels) {
  parts_->least_height = pixels;
  parts_->fit.reset();
  parts_->refresh();
}

int FigureView::left_out() const { return parts_->left_out; }

void FigureView::reset_zoom() {
  parts_->fit.reset();
  parts_->zooms.clear();
  parts_->steady.clear();
  parts_->refresh();
}

bool FigureView::zoomed() const {
  return std::ranges::any_of(parts_->zooms,
                             [&](const auto& zoom) { return parts_->steady.contains(zoom.first); });
}

void FigureView::fill_with(const QString& panel) {
  if (panel == parts_->filling) return;
  parts_->filling = panel;
  parts_->choose_panels();
  parts_->refresh();
  emit filling_changed(filling_panel());
}

QString FigureView::filling_panel() const { return parts_->filled ? parts_->filling : QString(); }

QString FigureView::current_panel() const {
  if (parts_->plots.empty()) return {};
  return panel_widget(parts_->current) != nullptr ? parts_->current
                                                  : parts_->plots.front()->widget()->objectName();
}

QWidget* FigureView::panel_widget(const QString& panel) const {
  const PanelPlot* plot = parts_->plot_named(panel);
  return plot == nullptr ? nullptr : plot->widget();
}

QRectF FigureView::axes_of(const QString& panel) const {
  const PanelPlot* plot = parts_->plot_named(panel);
  return plot == nullptr ? QRectF() : plot->layout().area().rect;
}

QPointF FigureView::position_of(const QString& panel, double x, double y) const {
  const PanelPlot* plot = parts_->plot_named(panel);
  if (plot == nullptr) return {};
  const PlotArea area = plot->layout().area();
  return {area.x_of(x), area.y_of(y)};
}

int FigureView::readable_height() const {
  return pinnscope::readable_height(parts_->layout, *parts_->type);
}

bool FigureView::eventFilter(QObject* watched, QEvent* event) {
  const PanelPlot* plot =
      parts_->plot_where([&](const PanelPlot& candidate) { return candidate.widget() == watched; });
  if (plot == nullptr) return false;
  switch (event->type()) {
    case QEvent::MouseButtonPress:
      parts_->current = watched->objectName();
      [[fallthrough]];
    case QEvent::MouseMove:
    case QEvent::MouseButtonRelease:
    case QEvent::MouseButtonDblClick:
      parts_->on_mouse(*plot, *static_cast<QMouseEvent*>(event));
      return true;
    case QEvent::Wheel: {
      const auto& wheel = *static_cast<QWheelEvent*>(event);
      parts_->zoom(*plot, plot->layout().area().shares_at(wheel.position()),
                   std::pow(0.8, wheel.angleDelta().y() / 120.0));
      return true;
    }
    case QEvent::KeyPress:
      return parts_->on_key(*plot, *static_cast<QKeyEvent*>(event));
    case QEvent::ContextMenu:
      parts_->current = watched->objectName();
      emit panel_menu_requested(watched->objectName(),
                                static_cast<QContextMenuEvent*>(event)->globalPos());
      return true;
    case QEvent::FocusIn:
      parts_->current = watched->objectName();
      return false;
    case QEvent::Leave:
      parts_->cursor.reset();
      parts_->show_readout();
      return false;
    default:
      return false;
  }
}

void FigureView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), theme().paper);
  draw_surround(painter, parts_->layout, *parts_->type);
}

void FigureView::resizeEvent(QResizeEvent* /*event*/) {
  parts_->fit.reset();
  parts_->refresh();
}

}  // namespace pinnscope
