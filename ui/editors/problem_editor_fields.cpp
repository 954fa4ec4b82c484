// The field underlines the word at fault, and its row points at it from the message.
#include "ui/editors/problem_editor_fields.h"

#include <QBoxLayout>
#include <QFontDatabase>
#include <QPainter>

#include "ui/plots/remark.h"
#include "ui/widgets/controls.h"

namespace pinnscope {
namespace {

constexpr int pointer_size = 5;

bool in_name(QChar character) { return character.isLetterOrNumber() || character == u'_'; }

}  // namespace

FormulaField::FormulaField(const QString& name, const QString& help, const QString& text)
    : QLineEdit(text) {
  describe(*this, name, help);
  QFont fixed;
  fixed.setFamilies(QFontDatabase::systemFont(QFontDatabase::FixedFont).families());
  fixed.setStyleHint(QFont::Monospace);
  setFont(fixed);
  connect(this, &QLineEdit::cursorPositionChanged, this, [this] {
    if (parentWidget() != nullptr) parentWidget()->update();
  });
}

void FormulaField::mark(int column) {
  const QString typed = text();
  const auto size = static_cast<int>(typed.size());
  int first = static_cast<int>(typed.indexOf(typed.trimmed()));
  for (int passed = 1; passed < column && first < size; ++passed) {
    first += typed[first].isHighSurrogate() ? 2 : 1;
  }
  int end = column == 0 ? std::max(size, 1) : first + 1;
  while (end < size && in_name(typed[end - 1]) && in_name(typed[end])) ++end;
  marked_ = {first, end};
  update();
}

void FormulaField::unmark() {
  marked_ = {};
  update();
}

// A long formula scrolls, and only the cursor tells by how much.
int FormulaField::x_of(int position) const {
  const auto advance = [&](int end) {
    return QFontMetricsF(font()).horizontalAdvance(text().leftJustified(end, u' ', true));
  };
  const double x = cursorRect().center().x() + 1 + advance(position) - advance(cursorPosition());
  return qRound(std::clamp(x, 2.0, std::max(2.0, width() - 2.0)));
}

void FormulaField::paintEvent(QPaintEvent* event) {
  QLineEdit::paintEvent(event);
  if (marked_.first == marked_.second) return;
  QPainter painter(this);
  QColor colour = theme_of(*this).bad;
  const QRect word(QPoint(x_of(marked_.first), 3), QPoint(x_of(marked_.second) - 1, height() - 3));
  painter.fillRect(word.adjusted(0, word.height() - 2, 0, 0), colour);
  colour.setAlpha(40);
  painter.fillRect(word, colour);
}

FieldRow::FieldRow() : controls_(new QHBoxLayout), message_(new Remark) {
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(pointer_size + 1);
  controls_->setSpacing(6);
  column->addLayout(controls_);
  column->addWidget(message_);
  message_->setObjectName("message");
  message_->hide();
}

void FieldRow::append(QWidget* control, int stretch) { controls_->addWidget(control, stretch); }

void FieldRow::add_text(const QString& text) { append(new QLabel(text), 0); }

void FieldRow::set_hint(const QString& hint) {
  hint_ = hint;
  if (!mistaken_) clear_mistake();
}

void FieldRow::show_mistake(const QString& message, FormulaField* field, int column) {
  if (mistaken_) return;
  mistaken_ = true;
  pointed_ = field;
  if (field != nullptr) {
    field->mark(column);
  }
  message_->say(message, &Theme::bad);
  message_->show();
  place_message();
}

void FieldRow::clear_mistake() {
  if (pointed_) pointed_->unmark();
  mistaken_ = false;
  pointed_ = nullptr;
  message_->say(hint_);
  message_->setVisible(!hint_.isEmpty());
  place_message();
}

int FieldRow::pointer_x() const {
  const int first = pointed_->marked().first;
  return pointed_->x() + (pointed_->x_of(first) + pointed_->x_of(first + 1)) / 2;
}

// The message starts under the character, as far as it then still fits on one line.
void FieldRow::place_message() {
  const int spare = width() - message_->fontMetrics().horizontalAdvance(message_->text()) - 8;
  message_->setIndent(pointed_ ? std::max(0, std::min(pointer_x() - 2 * pointer_size, spare)) : 0);
  update();
}

void FieldRow::resizeEvent(QResizeEvent* /*event*/) { place_message(); }

void FieldRow::paintEvent(QPaintEvent* /*event*/) {
  if (!pointed_) return;
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(theme_of(*this).bad);
  const QPoint tip(pointer_x(), pointed_->geometry().bottom() + 1);
  painter.drawPolygon(QPolygon{tip, tip + QPoint(pointer_size, pointer_size + 1),
                               tip + QPoint(-pointer_size, pointer_size + 1)});
}

}  // namespace pinnscope
