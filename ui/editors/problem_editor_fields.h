// The problem editor's fields, which show a mistake under the character that it is about.
#pragma once

#include <QLineEdit>
#include <QPointer>

class QHBoxLayout;

namespace pinnscope {

class Remark;

class FormulaField : public QLineEdit {
 public:
  FormulaField(const QString& name, const QString& help, const QString& text = {});

  [[nodiscard]] std::string value() const { return text().trimmed().toStdString(); }

  // `column` counts the characters of value() from 1; 0 marks all of them.
  void mark(int column);
  void unmark();

  // The marked characters, as positions in text(). Empty if there are none.
  [[nodiscard]] std::pair<int, int> marked() const { return marked_; }
  [[nodiscard]] int x_of(int position) const;

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  std::pair<int, int> marked_;
};

// A line of controls, with a hint or a mistake beneath.
class FieldRow : public QWidget {
 public:
  FieldRow();

  template <class Control>
  Control* add(Control* control, int stretch = 0) {
    append(control, stretch);
    return control;
  }
  void add_text(const QString& text);

  void set_hint(const QString& hint);

  // Only the first since the last clear_mistake is shown. `field` may be null.
  void show_mistake(const QString& message, FormulaField* field, int column);
  void clear_mistake();

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  void append(QWidget* control, int stretch);
  void place_message();
  [[nodiscard]] int pointer_x() const;

  QHBoxLayout* controls_;
  Remark* message_;
  QString hint_;
  bool mistaken_ = false;
  QPointer<FormulaField> pointed_;
};

}  // namespace pinnscope
