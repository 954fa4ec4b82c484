// The step size slider, with the limits marked and a coloured lane for each method that has one.
#pragma once

#include <QAbstractSlider>

#include "ui/editors/step_scale.h"
#include "ui/plots/theme.h"

namespace pinnscope {

struct StepMarks {
  struct Limit {
    QString name;
    double step_size = 0;
    std::size_t lane = 0;
    bool operator==(const Limit&) const = default;
  };
  struct Range {
    enum class Look : std::uint8_t { plain, good, caution, bad };
    double from = 0, to = 0;  // 0 and infinity stand for the ends of the scale
    Look look = Look::plain;
    QString word;
    bool operator==(const Range&) const = default;
  };
  struct Lane {
    Method method = Method::gd;
    QString kind;  // after its name: whether its colours come from a limit, or from trying
    std::vector<Range> ranges;
    bool operator==(const Lane&) const = default;
  };

  std::vector<Limit> limits;
  std::vector<Lane> lanes;
  std::vector<double> in_range;  // the scale reaches these too, so that it holds still among them
  bool binding = true;           // false where the limits move with the run, and so get no lens
  QString caption;               // the step that the lanes are of
  bool operator==(const StepMarks&) const = default;
};

// Keys: the arrows move it a little, Page Up and Page Down go to the next limit.
class StepSlider : public QAbstractSlider {
  Q_OBJECT

 public:
  explicit StepSlider(QWidget* parent = nullptr);

  void show_state(double step_size, StepMarks marks);
  void set_theme(const Theme& theme);
  // Leaves it to a student to say which ranges are stable.
  void set_colours_hidden(bool hidden);

  [[nodiscard]] double step_size() const { return step_size_; }
  [[nodiscard]] QPointF point_of(double step_size) const;
  [[nodiscard]] QSize sizeHint() const override;

 signals:
  void moved_to(double step_size);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  [[nodiscard]] QRectF track() const;
  [[nodiscard]] QFont small_font() const;
  [[nodiscard]] QString label_of(const StepMarks::Limit& limit) const;
  [[nodiscard]] std::vector<QRectF> label_boxes() const;
  void rescale();
  void drag_to(double x);
  void choose(double step_size);
  void paint_lanes(QPainter& painter) const;
  void paint_word(QPainter& painter, const QRectF& part, const QString& word) const;
  void paint_limits(QPainter& painter) const;
  void paint_ticks(QPainter& painter) const;

  Theme theme_ = Theme::light();
  double step_size_ = 0.001;
  bool colours_hidden_ = false;
  StepMarks marks_;  // with the limits ascending
  StepScale scale_{{}, {0.001}};
};

}  // namespace pinnscope
