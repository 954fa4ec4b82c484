// Small parts that the lab's controls are made of.
#pragma once

#include <QEvent>
#include <QLabel>
#include <QLineEdit>
#include <string>
#include "core/lab/choices.h"

class QComboBox;
class QFormLayout;
class QVBoxLayout;

namespace pinnscope {

[[nodiscard]] inline QString to_qt(const std::string& text) { return QString::fromStdString(text); }

// Gives a control its name for screen readers and tests, and a tooltip that explains the term.
void describe(QWidget& widget, const QString& name, const QString& explanation);

template <class Widget>
Widget* described(Widget* widget, const QString& name, const QString& explanation) {
  describe(*widget, name, explanation);
  return widget;
}

// Shows its text as it is, never as markup, and wraps it.
[[nodiscard]] QLabel* plain_label();

// Small and faint, to stand over a control.
[[nodiscard]] QLabel* caption_label(const QString& text);

// As narrow as its column, and deaf to the wheel, which scrolls the column.
[[nodiscard]] QComboBox* narrow_combo();

// Replaces the entries, each a text and its key, unless they are already these.
void set_entries(QComboBox& combo, const QList<std::pair<QString, QString>>& entries,
                 const QString& current_key);
void set_entries(QComboBox& list, const Entries& entries);

[[nodiscard]] QFormLayout* tight_form(QWidget* parent);

// Under a heading; if `folded`, one click on the heading away, which is remembered.
void add_section(QVBoxLayout& column, const QString& heading, QWidget* content,
                 bool folded = false);

// Takes any number as it is typed, such as 1.75e-5, which a spin box cannot.
class NumberField : public QLineEdit {
  Q_OBJECT

 public:
  using Kind = NumberKind;

  explicit NumberField(Kind kind = Kind::real, QWidget* parent = nullptr);

  // Leaves alone what is being typed. NaN empties the field.
  void show_value(double value, int digits = 4);

  void set_width_of(const QString& sample) { sample_ = sample; }
  [[nodiscard]] QSize sizeHint() const override;

 signals:
  void entered(double value);
  void cleared();

 protected:
  bool event(QEvent* event) override;

 private:
  void finish_editing();

  Kind kind_;
  QString shown_;
  QString sample_ = "0.000000e";
};

// Sent to its window by a field that cannot take what was typed.
class MessageEvent : public QEvent {
 public:
  static constexpr Type kind = static_cast<Type>(User + 1);
  explicit MessageEvent(QString text) : QEvent(kind), text(std::move(text)) {}
  QString text;
};

}  // namespace pinnscope
