// Each row reads as a phrase: "x from −1 to 1", "k = 2", "u = 0 on x_min, x_max".
#include "ui/editors/problem_editor_lists.h"

#include <algorithm>

#include "core/experiment/validate.h"
#include "core/support/text.h"

namespace pinnscope {

FormulaField* add_field(FieldRow& row, FormulaField* field, int width, const Edited& edited) {
  if (width > 0) field->setFixedWidth(field->fontMetrics().horizontalAdvance('0') * (width + 2));
  QObject::connect(field, &QLineEdit::textEdited, field, edited);
  return row.add(field, width > 0 ? 0 : 1);
}

CoordinateRow::CoordinateRow(const Coordinate& coordinate, const Edited& edited)
    : name(add(described(
          new QComboBox, tr("Coordinate"),
          tr("x, y and z are space and t is time. For more dimensions use x1 to x10.")))) {
  for (const std::string& known : coordinate_names()) name->addItem(to_qt(known));
  name->setCurrentText(to_qt(coordinate.name));
  connect(name, &QComboBox::activated, this, edited);
  const QString help = tr("A number, or a formula such as 2*pi.");
  add_text(tr("from"));
  low =
      add_field(*this, new FormulaField(tr("Lower bound"), help, to_qt(coordinate.low)), 0, edited);
  add_text(tr("to"));
  high = add_field(*this, new FormulaField(tr("Upper bound"), help, to_qt(coordinate.high)), 0,
                   edited);
}

Coordinate CoordinateRow::value() const {
  return {name->currentText().toStdString(), low->value(), high->value()};
}

DefineRow::DefineRow(const std::pair<std::string, std::string>& entry, const Edited& edited)
    : name(add_field(*this,
                     new FormulaField(tr("Name"), tr("What formulas call it."), to_qt(entry.first)),
                     8, edited)) {
  add_text("=");
  formula = add_field(*this,
                      new FormulaField(tr("Definition"),
                                       tr("A number, which gets a slider in the lab, or a formula "
                                          "in the coordinates and other names."),
                                       to_qt(entry.second)),
                      0, edited);
}

ConditionRow::ConditionRow(const BoundaryBlock& block, const Edited& edited)
    : where(block.where), periodic_order(block.periodic_order), edited_(edited) {
  condition = add_field(*this,
                        new FormulaField(tr("Condition"),
                                         tr("Such as u = 0, u_n = 1 (the outward derivative), u_n "
                                            "+ 2*u = 0, u = exact, or periodic."),
                                         to_qt(block.condition)),
                        0, edited);
  add_text(tr("on"));
  faces_button = add(
      described(new QPushButton, tr("Faces"),
                tr("The faces of the domain where it holds. An initial condition is on t_min.")));
  faces_button->setMenu(new QMenu(faces_button));
  faces_button->setAutoDefault(false);
  faces_button->setFixedWidth(fontMetrics().horizontalAdvance("x_min, x_max, y_min") + 36);
  add_text(tr("weight"));
  weight =
      add_field(*this,
                new FormulaField(tr("Weight"), tr("Multiplies this condition's share of the loss."),
                                 to_qt(toml_number(block.weight))),
                4, edited);
}

void ConditionRow::offer_faces(const std::vector<std::string>& faces) {
  std::erase_if(where, [&](std::string& face) {
    return std::ranges::count(faces, lowered(trimmed(face))) == 0;
  });
  if (faces != offered_) {
    offered_ = faces;
    faces_button->menu()->clear();
    for (const std::string& face : faces) {
      const auto is_it = [face](const std::string& given) {
        return lowered(trimmed(given)) == face;
      };
      QAction* action =
          faces_button->menu()->addAction(to_qt(face), this, [this, face, is_it](bool ticked) {
            std::erase_if(where, is_it);
            if (ticked) where.push_back(face);
            edited_();
          });
      action->setCheckable(true);
      action->setChecked(std::ranges::any_of(where, is_it));
    }
  }
  QStringList names;
  for (const std::string& face : where) names.append(to_qt(face));
  faces_button->setText(names.isEmpty()    ? tr("choose…")
                        : names.size() > 3 ? tr("%1 faces").arg(names.size())
                                           : names.join(", "));
}

}  // namespace pinnscope
