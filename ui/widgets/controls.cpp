// Labels, lists, sections and the number field.
#include "ui/widgets/controls.h"

#include <QComboBox>
#include <QCoreApplication>
#include <QFormLayout>
#include <QKeyEvent>
#include <QSettings>
#include <QToolButton>
#include <cmath>

#include "core/support/number_text.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

class NarrowCombo : public QComboBox {
 protected:
  void wheelEvent(QWheelEvent* event) override { event->ignore(); }
};

}  // namespace

void describe(QWidget& widget, const QString& name, const QString& explanation) {
  widget.setObjectName(name);
  widget.setAccessibleName(name);
  widget.setAccessibleDescription(explanation);
  // Only a tooltip in rich text is wrapped.
  widget.setToolTip("<p>" + explanation.toHtmlEscaped() + "</p>");
}

QLabel* plain_label() {
  auto* label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setWordWrap(true);
  return label;
}

QLabel* caption_label(const QString& text) {
  auto* label = new QLabel(text);
  label->setTextFormat(Qt::PlainText);
  label->setForegroundRole(QPalette::PlaceholderText);
  return label;
}

QComboBox* narrow_combo() {
  auto* combo = new NarrowCombo;
  combo->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  combo->setMinimumContentsLength(6);
  combo->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  combo->setMaxVisibleItems(20);
  return combo;
}

void set_entries(QComboBox& combo, const QList<std::pair<QString, QString>>& entries,
                 const QString& current_key) {
  bool same_keys = combo.count() == entries.size();
  for (int index = 0; same_keys && index < combo.count(); ++index) {
    same_keys = combo.itemData(index) == entries[index].second;
  }
  if (!same_keys) {
    combo.clear();
    for (const auto& [text, key] : entries) combo.addItem(text, key);
  }
  for (int index = 0; index < combo.count(); ++index)
    combo.setItemText(index, entries[index].first);
  combo.setCurrentIndex(combo.findData(current_key));
}

QFormLayout* tight_form(QWidget* parent) {
  auto* form = new QFormLayout(parent);
  form->setContentsMargins(0, 0, 0, 0);
  form->setVerticalSpacing(5);
  form->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
  return form;
}

void add_section(QVBoxLayout& column, const QString& heading, QWidget* content, bool folded) {
  QWidget* top = nullptr;
  if (folded) {
    auto* button = described(new QToolButton, heading, QObject::tr("Shows or hides this section."));
    button->setText(heading);
    button->setCheckable(true);
    button->setAutoRaise(true);
    button->setArrowType(Qt::RightArrow);
    button->setIconSize({10, 10});
    button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    QObject::connect(button, &QToolButton::toggled, content, [button, content](bool open) {
      button->setArrowType(open ? Qt::DownArrow : Qt::RightArrow);
      content->setVisible(open);
      QSettings().setValue("open/" + button->text(), open);
    });
    content->hide();
    top = button;
  } else {
    top = new QLabel(heading);
  }
  QFont bold;
  bold.setBold(true);
  top->setFont(bold);
  if (column.count() > 0) column.addSpacing(folded ? 2 : 9);
  column.addWidget(top);
  column.addWidget(content);
  if (auto* button = qobject_cast<QToolButton*>(top))
    button->setChecked(QSettings().value("open/" + heading).toBool());
}

NumberField::NumberField(Kind kind, QWidget* parent) : QLineEdit(parent), kind_(kind) {
  connect(this, &QLineEdit::editingFinished, this, &NumberField::finish_editing);
}

QSize NumberField::sizeHint() const {
  return {fontMetrics().horizontalAdvance(sample_) + 10, QLineEdit::sizeHint().height()};
}

void NumberField::show_value(double value, int digits) {
  if (std::isnan(value)) {
    shown_.clear();
  } else if (kind_ == Kind::real) {
    shown_ = to_qt(number_text(value, digits));
  } else {
    const bool all = kind_ == Kind::whole_or_all && value == 0;
    shown_ = all ? "all" : QString::number(static_cast<qint64>(value));
  }
  if (!isModified() && text() != shown_) setText(shown_);
}

void NumberField::finish_editing() {
  if (!isModified()) return;
  const QString typed = text().trimmed();
  setText(shown_);  // until the lab says that it took the value

  // A comma is the decimal mark in a real number, and groups thousands in a whole one.
  QString digits = typed;
  digits.replace(QChar(0x2212), '-').replace(',', kind_ == Kind::real ? "." : "");
  const std::optional<double> value = parse_number(digits.toStdString());
  const bool whole = value && *value == std::floor(*value) && std::abs(*value) < 1e15;
  if (typed.isEmpty()) {
    emit cleared();
  } else if (kind_ == Kind::whole_or_all && typed.toLower() == "all") {
    emit entered(0);
  } else if (value && std::isfinite(*value) &&
             (kind_ == Kind::real || (whole && (kind_ == Kind::whole || *value > 0)))) {
    emit entered(*value);
  } else {
    const QString wanted = kind_ == Kind::real    ? tr("a number, such as 0.05 or 1.75e-5")
                           : kind_ == Kind::whole ? tr("a whole number")
                                                  : tr("a whole number above 0, or \"all\"");
    MessageEvent message(tr("%1 is \"%2\", but must be %3").arg(accessibleName(), typed, wanted));
    QCoreApplication::sendEvent(window(), &message);
  }
}

// Until something is typed, the window's own keys go on working while the field has the focus.
bool NumberField::event(QEvent* event) {
  if (event->type() == QEvent::ShortcutOverride && !isModified()) {
    const auto* key = static_cast<QKeyEvent*>(event);
    const bool letter = key->key() >= Qt::Key_A && key->key() <= Qt::Key_Z &&
                        (key->modifiers() & Qt::ControlModifier) == 0;
    if (letter || key->key() == Qt::Key_Space || key->key() == Qt::Key_BracketLeft ||
        key->key() == Qt::Key_BracketRight || key->matches(QKeySequence::Undo) ||
        key->matches(QKeySequence::Redo)) {
      event->ignore();
      return true;
    }
  }
  return QLineEdit::event(event);
}

}  // namespace pinnscope
