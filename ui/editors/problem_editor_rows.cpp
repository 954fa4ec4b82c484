#include "ui/editors/problem_editor_rows.h"

#include <fmt/ranges.h>

#include <QMenu>

#include "core/experiment/validate.h"
#include "core/lab/problem_draft.h"
#include "core/support/text.h"
#include "ui/widgets/path_dialog.h"

namespace pinnscope {
namespace {

QString joined(const Formulas& formulas, std::string_view between) {
  return to_qt(fmt::format("{}", fmt::join(formulas, between)));
}

FormulaField* add_weight(FieldRow& row, double weight, const QString& name, const Edited& edited) {
  row.add_text("×");
  return add_field(
      row,
      new FormulaField(name, QObject::tr("The weight, which multiplies its share of the loss."),
                       to_qt(toml_number(weight))),
      3, edited);
}

QComboBox* add_choice(FieldRow& row, const QString& name, const QString& help,
                      const QStringList& entries) {
  QComboBox* choice = row.add(described(new QComboBox, name, help));
  choice->addItems(entries);
  return choice;
}

}  // namespace

TableButton::TableButton(const QString& name, const QString& help, DataTable table, Edited edited)
    : edited_(std::move(edited)) {
  describe(*this, name, help);
  setAutoDefault(false);
  setMenu(new QMenu(this));
  menu()->addAction(tr("Choose a file…"), this, [this] { choose(); });
  menu()->addAction(tr("No table"), this, [this] {
    set_table({});
    edited_();
  });
  set_table(std::move(table));
}

void TableButton::set_table(DataTable table) {
  table_ = std::move(table);
  path_.clear();
  failure.clear();
  const QString columns =
      fontMetrics().elidedText(joined(table_.columns, ", "), Qt::ElideRight, 80).replace('&', "&&");
  setText(table_.columns.empty() ? tr("no table")
                                 : tr("%1 rows of %2").arg(table_.rows()).arg(columns));
}

void TableButton::choose() {
  const QString path =
      ask_to_open(this, tr("Choose a table"),
                  tr("Tables (*.csv *.txt *.dat *.tsv *.npy *.npz);;All files (*)"));
  if (!path.isEmpty()) open(path);
}

void TableButton::open(const QString& path) {
  load(path);
  edited_();
}

void TableButton::follow(const Formulas& conditions) {
  if (std::exchange(conditions_, conditions) != conditions && !path_.isEmpty())
    load(QString(path_));
}

void TableButton::load(const QString& path) {
  try {
    set_table(read(toml_text(path.toStdString())));
  } catch (const InputError& error) {
    failure = to_qt(error.diagnostics().front().message);
  }
  path_ = path;
}

EquationRow::EquationRow(const std::pair<std::string, double>& equation, const Edited& edited)
    : formula(add_field(*this,
                        new FormulaField(tr("Equation"),
                                         tr("It may use + - * / ^, pi, e, functions such as sin, "
                                            "exp, sqrt and step, and derivatives up to the fourth: "
                                            "u_x, u_xxt, (k*u_x)_x, laplace(u), div(k*grad(u))."),
                                         to_qt(equation.first)),
                        0, edited)),
      weight(add_weight(*this, equation.second, tr("Weight of the equation"), edited)) {}

CoordinateRow::CoordinateRow(const Coordinate& coordinate, const Edited& edited)
    : name(
          add_choice(*this, tr("Coordinate"),
                     tr("t is time. Any other name, such as x or theta, is a coordinate of space."),
                     {"x", "y", "z", "t", "r", "theta"})) {
  name->setEditable(true);
  name->setCompleter(nullptr);
  name->setCurrentText(to_qt(coordinate.name));
  connect(name, &QComboBox::currentTextChanged, this, edited);
  const QString help = tr("A number, or a formula such as 2*pi.");
  add_text(tr("from"));
  low =
      add_field(*this, new FormulaField(tr("Lower bound"), help, to_qt(coordinate.low)), 0, edited);
  add_text(tr("to"));
  high = add_field(*this, new FormulaField(tr("Upper bound"), help, to_qt(coordinate.high)), 0,
                   edited);
}

Coordinate CoordinateRow::value() const {
  const std::string typed = name->currentText().trimmed().toStdString();
  return {coordinate_rank(lowered(typed)) < coordinate_names().size() ? lowered(typed) : typed,
          low->value(), high->value()};
}

DefineRow::DefineRow(const std::pair<std::string, Meaning>& entry, const Edited& edited)
    : name(add_field(*this,
                     new FormulaField(tr("Name"), tr("What formulas call it."), to_qt(entry.first)),
                     6, edited)),
      kind(add_choice(*this, tr("Kind of name"),
                      tr("A formula; a coefficient that is trained along with the network, from a "
                         "first guess; or a function that a table gives."),
                      {tr("is"), tr("to infer, from"), tr("is tabulated")})) {
  const Meaning& meaning = entry.second;
  const std::string text = meaning.index() == defined    ? std::get<std::string>(meaning)
                           : meaning.index() == inferred ? toml_number(std::get<double>(meaning))
                                                         : "";
  formula = add_field(*this,
                      new FormulaField(tr("Definition"),
                                       tr("A number, which gets a slider in the lab, or a formula "
                                          "in the coordinates, the unknowns and other names."),
                                       to_qt(text)),
                      0, edited);
  table =
      add(new TableButton(tr("Table of the field"),
                          tr("Columns for some of the coordinates, and one for the values."),
                          meaning.index() == tabulated ? std::get<DataTable>(meaning) : DataTable(),
                          edited),
          1);
  kind->setCurrentIndex(static_cast<int>(meaning.index()));
  const auto show_kind = [this] {
    formula->setHidden(kind->currentIndex() == tabulated);
    table->setHidden(kind->currentIndex() != tabulated);
  };
  show_kind();
  connect(kind, &QComboBox::activated, this, show_kind);
  connect(kind, &QComboBox::activated, this, edited);
}

ShapeRow::ShapeRow(const RegionShape& shape, const Edited& edited)
    : name(add_field(
          *this,
          new FormulaField(tr("Name of the shape"),
                           tr("What the region and the conditions call it."), to_qt(shape.name)),
          6, edited)),
      kind(add_choice(
          *this, tr("Kind of shape"),
          tr("Several radii make a disk an ellipse. With three coordinates it is a ball."),
          {tr("disk"), tr("box"), tr("polygon"), tr("formula")})),
      first_words(add(new QLabel)) {
  const int given = !shape.low.empty()       ? 1
                    : !shape.polygon.empty() ? 2
                    : !shape.inside.empty()  ? 3
                                             : 0;
  const QStringList firsts{joined(shape.centre, ", "), joined(shape.low, ", "),
                           to_qt(points_text(shape.polygon)), to_qt(shape.inside)};
  first = add_field(*this,
                    new FormulaField(tr("Place of the shape"),
                                     tr("A point is written 0.5, 1. A polygon's corners are 0, 0; "
                                        "1, 0; 0, 1. A formula compares, as in x^4 + y^2 < 1."),
                                     firsts[given]),
                    0, edited);
  second_words = add(new QLabel);
  second = add_field(
      *this,
      new FormulaField(tr("Size of the shape"), tr("A disk's radius, or a box's upper corner."),
                       joined(given == 0 ? shape.radius : shape.high, ", ")),
      0, edited);
  kind->setCurrentIndex(given);
  show_kind();
  connect(kind, &QComboBox::activated, this, [this] { show_kind(); });
  connect(kind, &QComboBox::activated, this, edited);
}

void ShapeRow::show_kind() const {
  const int chosen = kind->currentIndex();
  first_words->setText(QStringList{tr("at"), tr("from"), tr("corners"), tr("inside")}[chosen]);
  second_words->setText(chosen == 0 ? tr("radius") : tr("to"));
  second_words->setHidden(chosen > 1);
  second->setHidden(chosen > 1);
}

RegionShape ShapeRow::value() const {
  const auto point = [](const FormulaField* field) {
    const std::vector<Formulas> points = split_points(field->value());
    return points.size() == 1 ? points[0] : Formulas{field->value()};
  };
  switch (kind->currentIndex()) {
    case 0:
      return {.name = name->value(), .centre = point(first), .radius = point(second)};
    case 1:
      return {.name = name->value(), .low = point(first), .high = point(second)};
    case 2:
      return {.name = name->value(), .polygon = split_points(first->value())};
    default:
      return {.name = name->value(), .inside = first->value()};
  }
}

ConditionRow::ConditionRow(const BoundaryBlock& given, const Edited& edited)
    : block(given),
      swatch(add(new QLabel("●"))),
      edited_(edited),
      placed_(given.points.rows() > 0 ? Placed::by_table
              : given.at.empty()      ? Placed::on_parts
                                      : Placed::at_points) {
  condition =
      add_field(*this,
                new FormulaField(tr("Condition"),
                                 tr("Such as u = 0, u_n = 1 (the outward derivative), u_n + 2*u = "
                                    "0, u = exact, or periodic. Put ; between several."),
                                 joined(given.conditions, "; ")),
                0, edited);
  parts_button = add(
      described(new QPushButton, tr("Parts"),
                tr("The parts of the boundary where it holds. An initial condition is on t_min.")));
  parts_button->setMenu(new QMenu(parts_button));
  parts_button->setAutoDefault(false);
  parts_button->setFixedWidth(fontMetrics().horizontalAdvance("on x_min, x_max") + 32);
  at = add_field(*this,
                 new FormulaField(tr("Listed points"),
                                  tr("One number for each coordinate, and ; between points."),
                                  to_qt(points_text(given.at))),
                 8, edited);
  table = add(
      new TableButton(tr("Table of the condition's points"),
                      tr("A column for each coordinate. The condition can use any others by name."),
                      given.points, edited));
  only =
      add_field(*this,
                new FormulaField(tr("Only where"),
                                 tr("Optional. Keeps the points where this holds, as in x < 0.5."),
                                 to_qt(given.only)),
                8, edited);
  only->setPlaceholderText(tr("only if…"));
  weight = add_weight(*this, given.weight, tr("Weight"), edited);
}

void ConditionRow::offer_parts(const std::vector<std::string>& parts) {
  std::vector<std::string> all = parts;
  all.emplace_back("boundary");
  const auto is = [](const std::string& part) {
    return [plain = lowered(part)](const std::string& other) { return lowered(other) == plain; };
  };
  std::erase_if(block.where,
                [&](const std::string& part) { return std::ranges::none_of(all, is(part)); });
  QMenu* menu = parts_button->menu();
  if (all != offered_) {
    offered_ = all;
    menu->clear();
    for (const std::string& part : all) {
      menu->addAction(to_qt(part).replace('&', "&&"), this,
                      [=, this](bool ticked) {
                        std::erase_if(block.where, is(part));
                        if (ticked) block.where.push_back(part);
                        placed_ = Placed::on_parts;
                        edited_();
                      })
          ->setCheckable(true);
    }
    menu->addSeparator();
    for (const Placed way : {Placed::at_points, Placed::by_table}) {
      menu->addAction(
          way == Placed::at_points ? tr("At listed points") : tr("At the points of a table"), this,
          [this, way] {
            block.where.clear();
            placed_ = way;
            edited_();
          });
    }
  }
  for (qsizetype i = 0; const std::string& part : all)
    menu->actions()[i++]->setChecked(std::ranges::any_of(block.where, is(part)));
  at->setHidden(placed_ != Placed::at_points);
  table->setHidden(placed_ != Placed::by_table);
  only->setHidden(placed_ != Placed::on_parts && only->text().isEmpty());
  const QString names = tr("on %1").arg(joined(block.where, ", "));
  parts_button->setText(placed_ != Placed::on_parts ? tr("at the points")
                        : block.where.empty()       ? tr("choose where…")
                        : fontMetrics().horizontalAdvance(names) + 30 < parts_button->width()
                            ? QString(names).replace('&', "&&")
                        : block.where.size() == 1 ? tr("on one part")
                                                  : tr("on %1 parts").arg(block.where.size()));
}

BoundaryBlock ConditionRow::value() const {
  BoundaryBlock result{.where = block.where,
                       .conditions = split_list(condition->value(), ';'),
                       .periodic_order = block.periodic_order,
                       .only = only->value()};
  if (result.conditions.empty()) result.conditions = {""};
  if (placed_ == Placed::at_points) result.at = split_points(at->value());
  if (placed_ == Placed::by_table) result.points = table->table();
  return result;
}

DataRow::DataRow(const DataBlock& block, const Edited& edited)
    : swatch(add(new QLabel("●"))),
      table(add(new TableButton(tr("Table of measurements"),
                                tr("A column for each coordinate, and for each unknown that was "
                                   "measured. Cells may be empty."),
                                block.table, edited))),
      condition(add_field(
          *this,
          new FormulaField(tr("Condition on the data"),
                           tr("Optional. Ties other columns to the unknowns, as in -k*u_x = flux."),
                           joined(block.conditions, "; ")),
          0, edited)),
      weight(add_weight(*this, block.weight, tr("Weight of the data"), edited)) {
  condition->setPlaceholderText(tr("optional condition"));
}

UnknownFields::UnknownFields(QString name, QString help, QString placeholder, Edited edited)
    : name_(std::move(name)),
      help_(std::move(help)),
      placeholder_(std::move(placeholder)),
      edited_(std::move(edited)) {
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(4);
}

void UnknownFields::set_texts(const std::map<std::string, std::string>& texts) {
  texts_ = texts;
  unknowns_.clear();
}

std::map<std::string, std::string> UnknownFields::texts_for(
    const std::vector<std::string>& unknowns) {
  for (std::size_t i = 0; i < unknowns_.size(); ++i) texts_[unknowns_[i]] = rows[i].second->value();
  // The only unknown keeps its formula when it is renamed.
  if (unknowns.size() == 1 && unknowns_.size() == 1) texts_[unknowns[0]] = texts_[unknowns_[0]];
  unknowns_ = unknowns;
  for (; rows.size() > unknowns.size(); rows.pop_back()) delete rows.back().first;
  while (rows.size() < unknowns.size()) {
    auto* row = new FieldRow;
    row->add(new QLabel)->setTextFormat(Qt::PlainText);
    rows.emplace_back(row, add_field(*row, new FormulaField(name_, help_), 0, edited_));
    rows.back().second->setPlaceholderText(placeholder_);
    layout()->addWidget(row);
    if (rows.size() > 1) setTabOrder(rows[rows.size() - 2].second, rows.back().second);
  }
  std::map<std::string, std::string> typed;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto [row, field] = rows[i];
    const std::string& text = texts_[unknowns[i]];
    row->clear_mistake();
    row->findChildren<QLabel*>().last()->setText(to_qt(unknowns[i] + ":"));
    if (field->value() != text) field->setText(to_qt(text));
    if (!text.empty()) typed[unknowns[i]] = text;
  }
  return typed;
}

}  // namespace pinnscope
