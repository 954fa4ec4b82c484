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

void set_entries(QComboBox& list, const Entries& entries) {
  QList<std::pair<QString, QString>> all;
  for (const auto& [label, key] : entries.all) all.emplace_back(to_qt(label), to_qt(key));
  set_entries(list, all, to_qt(entries.chosen));
}

NumberField::NumberField(Kind kind, QWidget* parent) : QLineEdit(parent), kind_(kind) {
  connect(this, &QLineEdit::editingFinished, this, &NumberField::finish_editing);
}

QSize NumberField::sizeHint() const {
  return {fontMetrics().horizontalAdvance(sample_) + 10, QLineEdit::sizeHint().height()};
}

void NumberField::show_value(double value, int digits) {
  shown_ = to_qt(field_text(value, kind_, digits));
  if (!isModified() && text() != shown_) setText(shown_);
}

void NumberField::finish_editing() {
  if (!isModified()) return;
  const QString typed = text().trimmed();
  setText(shown_);  // until the lab says that it took the value

  if (typed.isEmpty()) return emit cleared();
  try {
    emit entered(field_value(accessibleName().toStdString(), typed.toStdString(), kind_));
  } catch (const InputError& error) {
    MessageEvent message(QString::fromUtf8(error.what()));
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
