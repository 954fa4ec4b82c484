// A list of rows that the user can add to and remove from.
#pragma once

#include <QComboBox>
#include <QMenu>
#include <QPushButton>
#include <QToolButton>
#include <QVBoxLayout>
#include <functional>
#include <utility>

#include "ui/editors/problem_editor_fields.h"
#include "ui/plots/remark.h"
#include "ui/widgets/controls.h"

namespace pinnscope {

using Edited = std::function<void()>;

// Rows that each have a button to remove them, above a footer with a button for one more.
template <class Row>
class RowList : public QWidget {
 public:
  RowList(const QString& add_text, const QString& help, Edited edited)
      : adder(described(new QPushButton(add_text), add_text, help)), edited_(std::move(edited)) {
    column_->setContentsMargins({});
    column_->setSpacing(4);
    column_->addWidget(footer);
    footer->add(adder)->setAutoDefault(false);
    footer->add(new QWidget, 1);
  }

  Row* add(const auto& value) {
    auto* row = new Row(value, edited_);
    QToolButton* remover =
        row->add(described(new QToolButton, tr("Remove"), tr("Remove this line.")));
    remover->setText("×");
    connect(remover, &QToolButton::clicked, this, [this, row] {
      remove(row);
      edited_();
    });
    column_->insertWidget(column_->count() - 1, row);
    rows.push_back(row);
    // Tab goes through the new row before the footer, rather than after the whole dialog.
    QWidget* previous = adder;
    do {
      previous = previous->previousInFocusChain();
    } while ((previous->focusPolicy() & Qt::TabFocus) == 0);
    for (QWidget* control : row->template findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
      if ((control->focusPolicy() & Qt::TabFocus) != 0)
        setTabOrder(std::exchange(previous, control), control);
    }
    return row;
  }

  void remove(Row* row) {
    std::erase(rows, row);
    row->setParent(nullptr);
    row->deleteLater();
  }

  void set(const auto& values) {
    while (!rows.empty()) remove(rows.back());
    for (const auto& value : values) add(value);
  }

  void clear_mistakes() {
    footer->clear_mistake();
    for (Row* row : rows) row->clear_mistake();
  }

  std::vector<Row*> rows;
  FieldRow* footer = new FieldRow;
  QPushButton* adder;

 private:
  QVBoxLayout* column_ = new QVBoxLayout(this);
  Edited edited_;
};

// Adds a field to the row, whose every keystroke calls `edited`. A width is in characters, and 0
// takes what is left.
inline FormulaField* add_field(FieldRow& row, FormulaField* field, int width,
                               const Edited& edited) {
  if (width > 0) field->setFixedWidth(field->fontMetrics().horizontalAdvance('0') * (width + 2));
  QObject::connect(field, &QLineEdit::textEdited, field, edited);
  return row.add(field, width > 0 ? 0 : 1);
}

}  // namespace pinnscope
