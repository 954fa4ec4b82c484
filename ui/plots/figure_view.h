// A Figure on screen, with zoom, pan and a read-out under the cursor.
#pragma once

#include <QWidget>
#include <memory>

#include "ui/plots/theme.h"

namespace pinnscope {

// A series that is a handle is moved by a drag, or by the arrows.
// Mouse: the wheel zooms (one axis alone when over that axis), a drag pans, a double click resets.
// Keys, while a panel has the focus: + and − zoom, Ctrl with an arrow pans, 0 resets, Enter lets
// the panel fill the view, and the menu key asks for its menu. Panels are named by Panel::id.
class FigureView : public QWidget {
  Q_OBJECT

 public:
  explicit FigureView(QWidget* parent = nullptr);
  ~FigureView() override;

  // Meant for 60 calls a second: only panels that changed are drawn again, and zoom is kept.
  void set_figure(Figure figure);
  [[nodiscard]] const Figure& figure() const;

  // What is on screen, for exports: the zoom as fixed axis ends, and only a panel that fills the
  // view.
  [[nodiscard]] Figure shown_figure() const;

  void set_theme(const Theme& theme);
  [[nodiscard]] const Theme& theme() const;

  // From now on, the last panels are left out where any would be lower than this, or too narrow.
  void set_least_plot_height(int pixels);
  [[nodiscard]] int left_out() const;

  void reset_zoom();
  [[nodiscard]] bool zoomed() const;

  // An empty id, or one that the figure lacks, shows every panel.
  void fill_with(const QString& panel);
  [[nodiscard]] QString filling_panel() const;

  // The panel that last had the focus or a click, or else the first.
  [[nodiscard]] QString current_panel() const;

  // Null if it is not shown. Its objectName is the id.
  [[nodiscard]] QWidget* panel_widget(const QString& panel) const;
  // The rectangle of its axes in that widget; null if it is not shown.
  [[nodiscard]] QRectF axes_of(const QString& panel) const;
  // Where a data point lies in that widget.
  [[nodiscard]] QPointF position_of(const QString& panel, double x, double y) const;

  // The least height at which every panel is still easy to read.
  [[nodiscard]] int readable_height() const;

  [[nodiscard]] QSize sizeHint() const override { return {900, 600}; }
  [[nodiscard]] QSize minimumSizeHint() const override { return {320, 170}; }

 signals:
  void panel_clicked(const QString& panel, double x, double y);
  void panel_menu_requested(const QString& panel, QPoint global_position);
  void title_clicked(const QString& panel);
  void handle_dragged(const QString& panel, double x, double y);
  void handle_dropped(const QString& panel, double x, double y);
  void filling_changed(const QString& panel);
  void left_out_changed();

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace pinnscope
